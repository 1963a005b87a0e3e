//! A diagram shows the `Config` that it was given.

use plot::diagram;

use super::*;

type Drawing = fn(&Config) -> Result<Figure, Error>;

/// Each label with its colour, from the bottom of the picture up.
fn labels(figure: Result<Figure, Error>) -> Vec<(String, String)> {
    let svg = figure.unwrap().svg();
    let document = roxmltree::Document::parse(&svg).unwrap();
    let mut nodes: Vec<_> = document.descendants().filter(|node| node.has_tag_name("text")).collect();
    nodes.sort_by_key(|node| -node.attribute("y").unwrap().parse::<i32>().unwrap());
    let text = |node: roxmltree::Node| node.descendants().filter(|n| n.is_text()).filter_map(|n| n.text()).collect();
    nodes.into_iter().map(|node| (text(node), node.attribute("fill").unwrap().to_owned())).collect()
}

pub fn upwards(figure: Result<Figure, Error>, keep: impl Fn(&str) -> bool) -> Vec<String> {
    labels(figure).into_iter().map(|(text, _)| text).filter(|text| keep(text)).collect()
}

#[test]
fn the_shapes_are_those_of_a_forward_pass() {
    let config = Config::paper().sized(24, 4, 1);
    let block = DecoderBlock::seeded(&config, 0).unwrap();
    let (u, x_prime) = (random(24, 5, 1), random(24, 3, 2));
    let working = block.forward(&u, &x_prime).unwrap();
    let head = working.cross_attention.head(0).unwrap();
    let symbol =
        |n: usize| [(5, "m"), (3, "t")].iter().find(|(size, _)| *size == n).map_or(n.to_string(), |s| s.1.into());
    let cases: [(Drawing, Vec<(&str, &Matrix)>); 2] = [
        (
            diagram::decoder_block,
            vec![("X'", &x_prime), ("U", &u), ("C", &working.c), ("Z", &working.z), ("S", &working.s)],
        ),
        (
            diagram::attention,
            vec![("X", &u), ("V", &head.v), ("K", &head.k), ("Q", &head.q), ("α", &head.alpha), ("C", &head.c)],
        ),
    ];
    for (drawing, matrices) in cases {
        let svg = drawing(&config).unwrap().svg();
        let document = roxmltree::Document::parse(&svg).unwrap();
        let texts: Vec<_> = document.descendants().filter(|node| node.has_tag_name("text")).collect();
        for (name, matrix) in matrices {
            let shape = texts[texts.iter().position(|node| node.text() == Some(name)).unwrap() + 1].text().unwrap();
            assert_eq!(shape, format!("{} × {}", symbol(matrix.nrows()), symbol(matrix.ncols())), "{name}");
        }
    }
}

#[test]
fn a_part_that_is_switched_off_leaves_the_drawing() {
    let words = ["÷ √64", "positions", "masked", "WO", "residual", "layer norm", "2048", "biases", "dropout"];
    assert_eq!(words.len(), Part::ALL.len());
    for (&part, gone) in Part::ALL.iter().zip(words) {
        let config = Config::paper().without(part);
        let drawn = [diagram::decoder_block(&config), diagram::model(&config)].map(|f| upwards(f, |_| true).join("|"));
        for word in words {
            assert_eq!(drawn.concat().contains(word), word != gone, "{word} without {part}");
        }
    }
}

#[test]
fn the_norm_stands_where_the_config_puts_it() {
    let mut config = Config::paper();
    let order = |config: &Config| {
        upwards(diagram::encoder_block(config), |text| ["layer norm", "+", "self-attention", "dense"].contains(&text))
    };
    assert_eq!(order(&config), ["self-attention", "+", "layer norm", "dense", "+", "layer norm"]);
    config.norm_placement = NormPlacement::Before;
    assert_eq!(order(&config), ["layer norm", "self-attention", "+", "layer norm", "dense", "+"]);
}

#[test]
fn queries_keys_and_values_keep_their_colours() {
    let style = include_str!("../../src/plot/explorer/style.css");
    for (name, role) in [("Q", "query"), ("K", "key"), ("V", "value")] {
        let config = Config::bare();
        let figures =
            [diagram::attention(&config), diagram::decoder_block(&config), plot::matrix(name, &random(1, 1, 0))];
        for (labels, label) in
            figures.map(labels).into_iter().zip([name.to_owned(), format!("W{name}"), format!("{name} (1 × 1)")])
        {
            let (_, colour) = labels.iter().find(|(text, _)| *text == label).unwrap();
            assert!(style.contains(&format!("--{role}: {}", colour.to_lowercase())), "{name} is {colour}");
        }
    }
}

#[test]
fn any_model_gives_a_small_drawing_and_a_bad_config_an_error() {
    let drawings: [Drawing; 11] = [
        diagram::from_rnn,
        diagram::projections,
        diagram::weights,
        diagram::attention,
        diagram::self_attention,
        diagram::attention_backward,
        diagram::multi_head,
        diagram::stack,
        diagram::encoder_block,
        diagram::decoder_block,
        diagram::model,
    ];
    for drawing in drawings {
        for config in every_setting().into_iter().chain([Config::paper().sized(64, 64, 48)]) {
            assert!((8..100).contains(&labels(drawing(&config)).len()));
        }
        assert_error(drawing(&Config::bare().sized(512, 7, 1)), &["7 heads"]);
    }
    let blocks = upwards(diagram::model(&Config::paper().sized(64, 4, 48)), |text| text.starts_with("block"));
    assert_eq!((blocks.len(), &blocks[9][..]), (10, "block 47"));
    assert_error(diagram::you_are_here(99), &["no lesson 99"]);
}

#[test]
fn blocks_are_numbered_as_a_head_names_them() {
    let config = Config::paper().sized(8, 2, 2);
    let numbered = |figure| upwards(figure, |text| text.starts_with("block ") || text.starts_with("layer "));
    assert_eq!(numbered(diagram::model(&config)), ["block 0", "block 0", "block 1", "block 1"]);
    assert_eq!(numbered(diagram::stack(&Config::bare())), ["layer 0", "layer 1"]);
}
