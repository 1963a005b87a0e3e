//! Curves and bars.

use std::ops::Range;

use plotters::prelude::*;

use super::Figure;
use super::canvas::{LABEL, NOTE, fill, number, shortened};
use super::figure::draw;
use super::palette::{FAINT, INK, RULE, SERIES};
use crate::error::{Error, Result};
use crate::limits::from_one_to;
use crate::locale::t;
use crate::train::History;

/// The span of the values and of 0, with a little room.
fn span(values: impl Iterator<Item = f32>) -> Result<Range<f64>> {
    let (mut low, mut high) = (0.0_f64, 0.0_f64);
    for value in values {
        if !value.is_finite() {
            return Err(Error::Drawing(format!("a chart was given {value}; expected finite numbers")));
        }
        (low, high) = (low.min(value.into()), high.max(value.into()));
    }
    Ok(1.04 * low..if high > low { 1.04 * high } else { 1.0 })
}

/// Up to 6 named curves, each of up to 2,000 `(x, y)` points. Both axes include 0.
pub fn curves(x_axis: &str, y_axis: &str, series: &[(impl AsRef<str>, Vec<(f32, f32)>)]) -> Result<Figure> {
    from_one_to("the number of curves", series.len(), SERIES.len())?;
    series.iter().try_for_each(|(_, points)| from_one_to("the number of points in a curve", points.len(), 2000))?;
    let points = || series.iter().flat_map(|(_, points)| points);
    let (xs, ys) = (span(points().map(|point| point.0))?, span(points().map(|point| point.1))?);
    let names: Vec<String> = series.iter().map(|(name, _)| shortened(name.as_ref(), 40)).collect();
    draw((540 + LABEL.widest(&names), 290), &t!("{y_axis} against {x_axis}", y_axis, x_axis), |area| {
        let (chart_area, legend) = area.split_horizontally(500);
        let mut chart = ChartBuilder::on(&chart_area)
            .margin(8)
            .x_label_area_size(42)
            .y_label_area_size(62)
            .build_cartesian_2d(xs, ys)?;
        let (tick, font) = (|value: &f64| format!("{}", *value as f32), ("sans-serif", 15).into_font().color(&INK));
        let mut mesh = chart.configure_mesh();
        mesh.max_light_lines(0)
            .bold_line_style(RULE.mix(0.5))
            .axis_style(FAINT)
            .label_style(font)
            .x_labels(8)
            .y_labels(8);
        mesh.x_label_formatter(&tick).y_label_formatter(&tick).draw()?;
        LABEL.write(area, &shortened(x_axis, 60), (280, 280))?;
        LABEL.write_along_an_axis(area, &shortened(y_axis, 36), (8, 124))?;
        for (index, ((_, points), colour)) in series.iter().zip(SERIES).enumerate() {
            let line =
                LineSeries::new(points.iter().map(|&(x, y)| (x.into(), y.into())), colour.filled().stroke_width(2));
            chart.draw_series(line.point_size(if points.len() <= 20 { 3 } else { 0 }))?;
            let y = 18 + 22 * index as i32;
            fill(&legend, (6, y - 2), (22, 4), colour)?;
            LABEL.left().write(&legend, &names[index], (34, y))?;
        }
        Ok(())
    })
}

/// The loss of a training run, and the held-out loss where it was measured.
pub fn loss(history: &History) -> Result<Figure> {
    let records = || history.records.iter();
    let mut series = vec![
        (t!("training"), records().map(|record| (record.epochs as f32, record.loss)).collect::<Vec<_>>()),
        (t!("held out"), records().filter_map(|record| Some((record.epochs as f32, record.dev_loss?))).collect()),
    ];
    series.retain(|(_, points)| !points.is_empty());
    curves(t!("epochs"), t!("loss per token"), &series)
}

/// Up to 64 named bars. A bar is the mean of its values, and several values are drawn as dots too.
pub fn bars(axis: &str, bars: &[(impl AsRef<str>, Vec<f32>)]) -> Result<Figure> {
    bars_with_room_for(0.0, axis, bars)
}

pub(super) fn bars_with_room_for(value: f32, axis: &str, bars: &[(impl AsRef<str>, Vec<f32>)]) -> Result<Figure> {
    from_one_to("the number of bars", bars.len(), 64)?;
    bars.iter().try_for_each(|(_, values)| from_one_to("the number of values in a bar", values.len(), 32))?;
    let range = span(bars.iter().flat_map(|(_, values)| values).copied().chain([value]))?;
    let (names, axis): (Vec<String>, _) =
        (bars.iter().map(|(name, _)| shortened(name.as_ref(), 40)).collect(), shortened(axis, 80));
    let left = LABEL.widest(&names) + 10;
    let x = |value: f32| left + (320.0 * (f64::from(value) - range.start) / (range.end - range.start)) as i32;
    let size = (left + NOTE.width(&axis).max(380), 22 + 24 * bars.len() as i32);
    let has_dots = bars.iter().any(|(_, values)| values.len() > 1);
    let figure = draw(size, &t!("bars of {axis}", axis), |area| {
        NOTE.left().write(area, &axis, (left, 8))?;
        for (index, (_, values)) in bars.iter().enumerate() {
            let (y, mean) = (34 + 24 * index as i32, values.iter().sum::<f32>() / values.len() as f32);
            LABEL.right().write(area, &names[index], (left - 8, y))?;
            fill(area, (x(mean.min(0.0)), y - 9), ((x(mean) - x(0.0)).abs().max(1), 18), SERIES[4])?;
            // Each dot has a height of its own, so that equal values do not hide one another.
            for (n, &value) in (0..).zip(values).filter(|_| values.len() > 1) {
                area.draw(&Circle::new((x(value), y - 6 + 12 * n / (values.len() as i32 - 1)), 3, INK.filled()))?;
            }
            LABEL.left().write(
                area,
                &number(mean),
                (x(values.iter().fold(0.0, |most, &value| value.max(most))) + 8, y),
            )?;
        }
        Ok(())
    })?;
    Ok(figure.noted(has_dots.then(|| t!("A bar and its number are the mean of its dots.").into())))
}
