//! The part of a long text that there is room for.

/// At most `most_letters` of `text`, with the letter at `focus` among them, and dots where it is cut.
pub fn excerpt(text: &str, focus: usize, most_letters: usize) -> String {
    let length = text.chars().count();
    let start = if length > most_letters && focus > most_letters / 2 {
        focus - most_letters / 4
    } else {
        0
    };
    let dots = |is_cut| if is_cut { "..." } else { "" };
    let shown: String = text.chars().skip(start).take(most_letters).collect();
    format!(
        "{}{shown}{}",
        dots(start > 0),
        dots(length - start > most_letters)
    )
}

/// How many letters both start with.
pub fn first_difference(a: &str, b: &str) -> usize {
    a.chars().zip(b.chars()).take_while(|(a, b)| a == b).count()
}
