//! Figures are valid, literal and bounded.

use super::*;

/// Each piece of text with its x and y.
fn texts(figure: &Figure) -> Vec<(String, i32, i32)> {
    let svg = figure.svg();
    let document = roxmltree::Document::parse(&svg).unwrap();
    let place = |node: roxmltree::Node, axis| node.attribute(axis).map_or(0, |value: &str| value.parse().unwrap());
    let nodes = document.descendants().filter(|node| node.has_tag_name("text"));
    nodes.map(|node| (node.text().unwrap_or_default().to_owned(), place(node, "x"), place(node, "y"))).collect()
}

#[test]
fn a_weight_stands_in_its_keys_row_and_its_querys_column() {
    let texts = texts(&plot::heatmap(&from_columns(&[[0.1, 0.9], [0.3, 0.7]]), &["k0", "k1"], &["q0", "q1"]).unwrap());
    let at = |wanted: &str| texts.iter().find(|(text, ..)| text == wanted).unwrap();
    assert_eq!((at("0.90").1, at("0.90").2), (at("q0").1, at("k1").2));
    assert_eq!((at("0.30").1, at("0.30").2), (at("q1").1, at("k0").2));
}

#[test]
fn a_chinese_column_label_stands_upright_and_reads_downwards() {
    let figure = plot::heads(&[array![[1.0]]], &["key"], &["公园 park"]).unwrap();
    let (texts, svg) = (texts(&figure), figure.svg());
    let at = |wanted: &str| texts.iter().find(|(text, ..)| text == wanted).unwrap();
    assert!(at("公").1 == at("园").1 && at("park").2 < at("公").2 && at("公").2 < at("园").2);
    let document = roxmltree::Document::parse(&svg).unwrap();
    let turned = document.descendants().filter(|node| node.has_tag_name("text") && node.has_attribute("transform"));
    assert_eq!(turned.map(|node| node.text().unwrap()).collect::<Vec<_>>(), ["park"]);
}

#[test]
fn awkward_labels_stay_text_in_every_figure() {
    let labels = ["<pad>", "</s>", "a&b", "\"", "</script>", "权重", "bell\u{7}"];
    let working = Attention::seeded(4, 3, 0).unwrap().causal().self_attention(&random(4, 7, 0)).unwrap();
    let alpha = &working.alpha;
    let figures = [
        plot::heatmap(alpha, &labels, &labels),
        plot::lines(alpha, &labels, &labels),
        plot::heads(&[alpha.clone(), alpha.clone()], &labels, &labels),
        plot::labelled_matrix("<b>", alpha, &labels, &labels),
        plot::mask(&causal_mask(7).unwrap(), &labels),
        plot::query(&working, 2, &labels, labels[4]),
        plot::bars("<i>", &labels.map(|label| (label, vec![1.0, -2.0]))),
        plot::curves(
            "<x>",
            "<y>",
            &labels[..6].iter().map(|label| (label, vec![(0.0, 1.0), (1.0, 2.0)])).collect::<Vec<_>>(),
        ),
    ];
    for figure in figures.map(|figure| figure.unwrap().titled("\"><script>")) {
        let texts = texts(&figure);
        assert!(labels[..6].iter().all(|label| texts.iter().any(|(text, ..)| text == label)), "{figure:?}");
        assert_eq!(figure.html().matches(['<', '>']).count(), 2);
    }
}

#[test]
fn a_long_input_gives_a_bounded_figure_that_says_what_it_left_out() {
    let labels: Vec<String> = (0..512).map(|i| format!("{i}{}", "long".repeat(50))).collect();
    let working = Attention::seeded(8, 8, 0).unwrap().self_attention(&random(8, 512, 0)).unwrap();
    let alpha = random(512, 512, 1).abs() / 2.0;
    let figures = [
        plot::grid(&vec![vec![alpha.clone(); 8]; 6], &labels, &labels),
        plot::heatmap(&alpha, &labels, &labels),
        plot::lines(&alpha, &labels, &labels),
        plot::matrix("X", &alpha),
        plot::positions(&alpha),
        plot::query(&working, 500, &labels, "q"),
    ];
    for svg in figures.map(|figure| figure.unwrap().svg()) {
        assert!(svg.len() < 800_000 && svg.contains("of 512"), "{}", svg.len());
    }
}

#[test]
fn what_cannot_be_drawn_is_refused() {
    assert_error(plot::heatmap(&random(2, 3, 0), &["a", "b", "c"], &["a", "b"]), &["keys (3)", "rows (2)"]);
    assert_error(plot::heatmap(&array![[f32::NAN]], &["a"], &["a"]), &["NaN"]);
    assert_error(plot::matrix("X", &random(0, 3, 0)), &["no tokens"]);
    assert_error(plot::curves("x", "y", &[("a", vec![(0.0, f32::NAN)])]), &["NaN"]);
    assert_error(plot::loss(&History::default()), &["curves is 0"]);
}

#[test]
fn the_explorer_keeps_the_users_text_out_of_its_markup() {
    let translator = Translator::phrasebook(Direction::ChineseToEnglish).unwrap();
    let page = |target: &str| {
        plot::explorer(&translator.explain_with("我喝茶。", Some(target), &Decoding::greedy()).unwrap()).unwrap().html()
    };
    let hostile = page("\"></script><img src=x>");
    assert_eq!(hostile.matches('<').count(), page("tea").matches('<').count());
    assert!(hostile.contains("&lt;/script&gt;"));
    let data = explorers_data(&page("Tom's \"tea\" &quot;"));
    assert!(data.contains(r#"Tom&#39;s \"tea\" &amp;quot;"#) && data.ends_with('}'), "{data:.400}");
}

fn explorers_data(html: &str) -> String {
    html.split("data-attention='").nth(1).unwrap().split('\'').next().unwrap().into()
}

#[test]
fn the_explorer_opens_at_the_head_that_is_named() {
    let seen = Translator::phrasebook(Direction::ChineseToEnglish).unwrap().explain("我喝茶。").unwrap();
    let page = |head: &str| plot::explorer_from(&seen, head.parse().unwrap());
    let data: serde_json::Value = serde_json::from_str(&explorers_data(&page("decoder:1:3").unwrap().html())).unwrap();
    assert_eq!((&data["first"], &data["kinds"][2]["name"]), (&serde_json::json!([2, 1, 3]), &"decoder".into()));
    assert_error(page("cross:7:0"), &["no head cross:7:0"]);
}

#[test]
fn equal_values_of_a_bar_are_separate_dots() {
    let svg = plot::bars("loss", &[("three seeds", vec![2.0, 2.0, 5.0])]).unwrap().svg();
    let document = roxmltree::Document::parse(&svg).unwrap();
    let circles = document.descendants().filter(|node| node.has_tag_name("circle"));
    let dots: Vec<_> =
        circles.map(|dot| ["cx", "cy"].map(|name| dot.attribute(name).unwrap().parse::<i32>().unwrap())).collect();
    assert_eq!((dots.len(), dots[0][0], dots[1][1] - dots[0][1]), (3, dots[1][0], 6));
    assert!(svg.contains("3.00") && svg.contains("mean of its dots"));
    assert!(!plot::bars("loss", &[("one seed", vec![2.0])]).unwrap().svg().contains("dots"));
}
