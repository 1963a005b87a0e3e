//! Where the Transformer comes from.

use super::sketch::Sketch;
use crate::config::Config;
use crate::error::Result;
use crate::locale::t;
use crate::plot::Figure;
use crate::plot::canvas::{LABEL, NOTE, Pen};
use crate::plot::palette::{ATTENDING, FAINT, INK, QUERY, VALUE};

/// Three translators: an RNN, the RNN with attention, and attention alone.
pub fn from_rnn(config: &Config) -> Result<Figure> {
    config.validate_as_translator()?;
    Ok(Figure::column([
        panel(config, true, false).titled(t!("1. An RNN: the whole source must pass through one vector")),
        panel(config, true, true).titled(t!("2. The RNN with attention: the writer looks back")),
        panel(config, false, true).titled(t!("3. Strip the RNN, keep the attention")),
    ]))
}

fn panel(config: &Config, has_chain: bool, has_attention: bool) -> Figure {
    let mut sketch = Sketch::default();
    let tokens = [(0, "1"), (70, "2"), (140, "3"), (210, "m"), (330, "1"), (400, "j")];
    let top = if has_chain { -56 } else { -12 };
    for (index, (x, number)) in tokens.into_iter().enumerate() {
        let (token, memory) = if index < 4 { ("x", "h") } else { ("x'", "s") };
        sketch.text(Pen { size: 15, ..LABEL }, &format!("{token}_{number}"), (x, 0));
        if has_chain {
            sketch.arrow(&[(x, -12), (x, -30)], INK);
            sketch.step((x, -43), (40, 26), FAINT, &format!("{memory}_{number}"), &[]);
            if index > 0 {
                sketch.arrow(&[(tokens[index - 1].0 + 20, -43), (x - 20, -43)], INK);
            }
        }
        if has_attention && (index < 4 || number == "j") {
            let (name, colour) = if index < 4 { ("v", VALUE) } else { ("q", QUERY) };
            sketch.arrow(&[(x, top), (x, top - 18)], INK);
            sketch.step((x, top - 31), (40, 26), colour, &format!("{name}_{number}"), &[]);
            sketch.arrow(&[(x, top - 44), (x, top - 70)], colour);
            let share = if index < 4 { format!("α_{number}j") } else { t!("sets the shares α").into() };
            sketch.text(
                if index < 4 { LABEL.left() } else { NOTE.right() },
                &share,
                (x + if index < 4 { 7 } else { -7 }, top - 56),
            );
        }
    }
    [175, 365].into_iter().for_each(|x| sketch.text(LABEL, "…", (x, 0)));
    if has_attention {
        sketch.step((200, top - 83), (440, 26), ATTENDING, "c_j = α_1j v_1 + α_2j v_2 + … + α_mj v_m", &[]);
    }
    sketch.text(NOTE, &t!("the source: {d} × m", d = config.width), (105, 22));
    sketch.text(NOTE, &t!("the target: {d} × t", d = config.width), (365, 22));
    sketch.finish(t!("a diagram"))
}
