//! Seeded mutations of every sample. `FUZZ_SEEDS=100000` runs more of them.

use fastrand::Rng;
use yarnscope_formats::{Options, Source};
use yarnscope_import::{check, load};

use crate::sample;

const SAMPLES: [&str; 9] = [
    sample!("accepted.txt"),
    sample!("apps.json"),
    sample!("capacity-scheduler.xml"),
    include_str!("../../../formats/tests/formats/samples/everything.yaml"),
    sample!("nodes.json"),
    sample!("rumen.json"),
    sample!("scheduler.json"),
    sample!("sls.json"),
    sample!("synth.json"),
];

const WORDS: [&str; 24] = [
    "0",
    "-1",
    "1",
    "0.0001",
    "2147483647",
    "99999999999999",
    "1e308",
    "NaN",
    "null",
    "true",
    "",
    " ",
    "root",
    "a.b",
    "*",
    "é",
    "${share}",
    "[]",
    "{}",
    "2w",
    "[memory=1]",
    "\\n",
    "- #",
    "&x",
];

fn mutate(text: &str, rng: &mut Rng) -> Vec<u8> {
    let mut below = |bound: usize| rng.usize(..bound);
    let mut tokens: Vec<&str> = Vec::new();
    for piece in text.split_inclusive(|c: char| !c.is_alphanumeric()) {
        let (word, mark) = piece.split_at(piece.find(|c: char| !c.is_alphanumeric()).unwrap_or(piece.len()));
        tokens.extend([word, mark].into_iter().filter(|token| !token.is_empty()));
    }
    let numbers: Vec<usize> = (0..tokens.len()).filter(|&index| tokens[index].parse::<u64>().is_ok()).collect();
    for _ in 0..=below(3) {
        let (here, there) = (below(tokens.len()), below(tokens.len()));
        match below(6) {
            0 => tokens[here] = "",
            1 => tokens[here] = tokens[there],
            2 => tokens[here] = WORDS[below(WORDS.len())],
            _ => tokens[numbers[below(numbers.len())]] = WORDS[below(7)],
        }
    }
    let mut bytes = tokens.concat().into_bytes();
    if below(20) == 0 {
        bytes.truncate(below(bytes.len()));
    }
    bytes
}

#[test]
fn mutated_input_gives_an_error_or_a_text_that_loads_the_same() {
    let seeds = std::env::var("FUZZ_SEEDS").map_or(360, |seeds| seeds.parse().unwrap());
    let mut loaded_count = 0;
    for seed in 0..seeds {
        let bytes = mutate(SAMPLES[seed as usize % SAMPLES.len()], &mut Rng::with_seed(seed));
        let (context, sources) =
            (format!("seed {seed}:\n{}", String::from_utf8_lossy(&bytes)), [Source::new("1", bytes)]);
        let outcome = std::panic::catch_unwind(|| (load(&sources, &Options::default()), check(&sources)));
        match outcome.unwrap_or_else(|_| panic!("{context}")).0 {
            Err(error) => assert!(!error.to_string().is_empty(), "{context}"),
            Ok(first) => {
                let again = load(&[Source::new("2", first.text)], &Options::default())
                    .unwrap_or_else(|error| panic!("{error}\n{context}"));
                let [first, again] = [first.scenario, again.scenario]
                    .map(|it| (it.nodes.clone(), it.apps.clone(), it.config.scheduler.clone()));
                assert!(first == again, "{context}");
                loaded_count += 1;
            }
        }
    }
    assert!((seeds / 10..seeds * 9 / 10).contains(&loaded_count), "{loaded_count} of {seeds} loaded");
}
