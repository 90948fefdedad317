//! A sketch of a text: a Bloom filter of its runs of three and four bytes.
//!
//! It is about a tenth of the size of a log or of code, and more for a text that never repeats
//! itself. It can tell that the text does not hold a term, so that a search need not read it. It
//! never rules out a text that does hold the term.

use super::query::Term;

/// Three or four bytes that stand together in folded text, with no white space among them.
type Gram = u32;

/// Calls `take` with each gram of a folded text.
fn each_gram(folded: &str, mut take: impl FnMut(Gram)) {
    let mut last_bytes: Gram = 0;
    for &byte in folded.as_bytes() {
        if byte <= b' ' {
            last_bytes = 0;
            continue;
        }
        last_bytes = last_bytes << 8 | Gram::from(byte);
        if last_bytes > 0xffff {
            take(last_bytes & 0xff_ffff);
        }
        if last_bytes > 0xff_ffff {
            take(last_bytes);
        }
    }
}

/// The grams that a text must have to hold some terms. Any text has those of the default.
#[derive(Default)]
pub(super) struct Wanted(Vec<Gram>);

impl Wanted {
    pub fn of(terms: &[Term]) -> Self {
        let mut grams = Vec::new();
        for term in terms {
            each_gram(&term.folded, |gram| grams.push(gram));
        }
        Self(grams)
    }
}

pub(super) struct Sketch {
    /// Their number is a power of two.
    bits: Box<[u64]>,
    /// Differs from row to row, so that a rare gram does not share its bit with a common one in
    /// every sketch.
    seed: u64,
}

impl Sketch {
    pub fn of(folded: &str, row: i64) -> Self {
        let seed = row.unsigned_abs();
        let mut bits = vec![0; (folded.len() / 16).next_power_of_two()];
        each_gram(folded, |gram| {
            let (index, bit) = place(gram, seed, bits.len());
            bits[index] |= bit;
        });
        // A text repeats its words, so most sketches can be made far smaller.
        while let Some(smaller) = halved(&bits) {
            bits = smaller;
        }
        Self {
            bits: bits.into(),
            seed,
        }
    }

    pub fn may_hold(&self, wanted: &Wanted) -> bool {
        wanted.0.iter().all(|gram| {
            let (index, bit) = place(*gram, self.seed, self.bits.len());
            self.bits[index] & bit != 0
        })
    }
}

/// A gram's bit among `len` numbers: the index of its number, and its mask there.
#[inline]
fn place(gram: Gram, seed: u64, len: usize) -> (usize, u64) {
    /// 2^64 divided by the golden ratio, which mixes bits well.
    const MIXER: u64 = 0x9e37_79b9_7f4a_7c15;
    let mixed = (u64::from(gram) ^ seed << 32).wrapping_mul(MIXER);
    let hash = (mixed ^ mixed >> 32).wrapping_mul(MIXER);
    ((hash >> 32) as usize & (len - 1), 1 << (hash >> 58))
}

/// The two halves laid over each other, unless more than half of the bits would then be set.
fn halved(bits: &[u64]) -> Option<Vec<u64>> {
    let (low, high) = bits.split_at(bits.len() / 2);
    let both: Vec<u64> = low.iter().zip(high).map(|(a, b)| a | b).collect();
    let set: usize = both.iter().map(|bits| bits.count_ones() as usize).sum();
    (!both.is_empty() && set <= both.len() * 32).then_some(both)
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::{
        super::{fold::fold, query::terms},
        *,
    };

    #[test]
    fn a_text_that_repeats_itself_has_a_small_sketch() {
        let sketch = Sketch::of(&"a line of a build's log\n".repeat(10_000), 1);

        assert_eq!(sketch.bits.len(), 1);
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(7),
            ..ProptestConfig::default()
        })]

        #[test]
        fn a_text_that_holds_a_term_is_never_ruled_out(
            before in "\\PC{0,400}",
            typed in "[a-zÉİ漢 0-9/.\\x00-]{1,12}",
            after in "\\PC{0,400}",
            row: i64,
        ) {
            let sketch = Sketch::of(&fold(&format!("{before}{typed}{after}")), row);
            prop_assert!(sketch.may_hold(&Wanted::of(&terms(&typed))));
        }
    }
}
