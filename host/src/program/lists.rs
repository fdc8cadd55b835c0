//! Lists of names as users type them, with commas between.

/// The names or patterns in `list`. A comma between a pair of brackets is part of a C++ name.
pub(crate) fn names_in(list: &str) -> Vec<&str> {
    let mut commas = Vec::new();
    // Each bracket that is still open, and how many commas came before it.
    let mut open: Vec<(char, usize)> = Vec::new();
    // In `operator<<` and `operator->` they are no brackets.
    let mut is_an_operator = false;
    for (at, letter) in list.char_indices() {
        is_an_operator = "<>-=".contains(letter) && (is_an_operator || list[..at].ends_with("operator"));
        match (open.last(), letter) {
            _ if is_an_operator => {}
            (_, ',') => commas.push(at),
            (_, '<' | '(') => open.push((letter, commas.len())),
            (Some(&('<', before)), '>') | (Some(&('(', before)), ')') => {
                commas.truncate(before);
                open.pop();
            }
            _ => {}
        }
    }
    let starts = std::iter::once(0).chain(commas.iter().map(|comma| comma + 1));
    let names = starts.zip(commas.iter().copied().chain([list.len()])).map(|(start, end)| list[start..end].trim());
    names.filter(|name| !name.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use super::names_in;

    #[test]
    fn only_a_comma_outside_every_pair_of_brackets_parts_two_names() {
        for names in [
            &["b", "f<1, g<2, 3>>(int, int)", "größe"][..],
            &["Fir<*", "main", "run(*", "x"],
            &["operator<", "A::operator->", "operator>>(B&, int)", "operator()(int, int)", "operator<=>"],
            &["operator<< <1, 2>(A, B)", "*>", "main"],
        ] {
            assert_eq!(names_in(&format!(" {} ,,", names.join(" , "))), names);
        }
    }
}
