//! Metrics: arithmetic on the counts of events.
//!
//! ```text
//! sum     = product { ("+" | "-") product }
//! product = factor { ("*" | "/") factor }
//! factor  = "-" factor | "(" sum ")" | number | event | "clock_hz"
//! ```

use crate::{Description, suggest};

/// The most metrics in a design. The core stores their text.
pub const MOST_METRICS: usize = 64;
/// The longest expression. It also bounds the depth of every recursion over one.
pub const LONGEST_EXPRESSION: usize = 400;

const CLOCK: &str = "clock_hz";

/// Name, expression and unit. A design has each one whose events it has.
const READY: [(&str, &str, &str); 7] = [
    ("cpi", "cycles / instructions", "cycles/instruction"),
    ("icache_miss_rate", "100 * icache_misses / instructions", "%"),
    // VexRiscv and LEON2 write through, so only a load can miss.
    ("dcache_miss_rate", "100 * dcache_misses / loads", "%"),
    ("bus_utilisation", "100 * bus_busy / cycles", "%"),
    ("memory_bandwidth", "4 * (bus_reads + bus_writes) * clock_hz / cycles", "B/s"),
    ("l2_miss_rate", "100 * l2_misses / (l2_hits + l2_misses)", "%"),
    ("sdram_row_miss_rate", "100 * sdram_activations / (sdram_reads + sdram_writes)", "%"),
];

/// The size of a burst differs from one system to the next, so a design defines these itself. They are in bytes a second.
const BANDWIDTHS: [&str; 2] = ["sdram_read_bandwidth", "sdram_write_bandwidth"];

/// A metric that a design has.
#[derive(Clone, Debug, PartialEq)]
pub struct Definition {
    /// Its name.
    pub name: String,
    /// As it was written.
    pub expression: String,
    /// Empty for a user's own, unless that replaces a percentage with another.
    pub unit: &'static str,
    /// The expression, parsed.
    pub formula: Formula,
}

/// The ready metrics whose events `board` has, then its own. A name of its own replaces a ready one.
pub fn of(board: &Description) -> Vec<Definition> {
    let free = |name: &str| !board.metrics.contains_key(name) && board.event(name).is_none();
    let unit = |name: &str, expression: &str| match READY.iter().find(|ready| ready.0 == name) {
        Some((.., "%")) if expression.starts_with("100 * ") => "%",
        _ if BANDWIDTHS.contains(&name) => "B/s",
        _ => "",
    };
    let own =
        board.metrics.iter().map(|(name, expression)| (name.as_str(), expression.as_str(), unit(name, expression)));
    let define = |(name, expression, unit): (&str, &str, &'static str)| {
        let formula = Formula::parse(expression).ok()?;
        let countable = formula.events().iter().all(|event| board.event(event).is_some());
        countable.then(|| Definition { name: name.into(), expression: expression.into(), unit, formula })
    };
    READY.into_iter().filter(|(name, ..)| free(name)).chain(own).filter_map(define).collect()
}

/// The expression of the ready metric with this name, whether or not a design has its events.
pub fn ready(name: &str) -> Option<&'static str> {
    READY.iter().find(|ready| ready.0.eq_ignore_ascii_case(name)).map(|ready| ready.1)
}

/// Checks a design's own metrics. A fault is a dotted key, and what is wrong with it.
pub(crate) fn check(board: &Description) -> Result<(), (String, String)> {
    if board.metrics.len() > MOST_METRICS {
        let count = board.metrics.len();
        return Err(("metrics".into(), format!("has {count} metrics; a design has at most {MOST_METRICS}")));
    }
    board.metrics.iter().try_for_each(|(name, expression)| {
        check_one(board, name, expression).map_err(|message| (format!("metrics.{name}"), message))
    })
}

fn check_one(board: &Description, name: &str, expression: &str) -> Result<(), String> {
    let plain = name.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_');
    if !plain || name.len() > 32 || !name.starts_with(|c: char| c.is_ascii_lowercase()) {
        return Err("needs a name of up to 32 lower-case letters, digits or `_`, a letter first".into());
    }
    if name == CLOCK || board.event(name).is_some() {
        return Err("has the name of an event or of the clock; rename it".into());
    }
    let formula = Formula::parse(expression)?;
    let events = formula.events();
    match events.iter().find(|event| board.event(event).is_none()) {
        Some(other) if board.metrics.contains_key(*other) || ready(other).is_some() => {
            Err(format!("uses the metric `{other}`; write its expression out, in parentheses"))
        }
        Some(stranger) => {
            let hint = suggest::hint(stranger, board.events.iter().map(String::as_str).chain([CLOCK]));
            Err(format!("uses `{stranger}`, which is not an event{hint}; the design has {}", board.events.join(", ")))
        }
        None if events.is_empty() => Err("uses no event; write something like \"cycles / instructions\"".into()),
        None => Ok(()),
    }
}

/// A parsed expression.
#[derive(Clone, Debug, PartialEq)]
pub struct Formula(Term);

#[derive(Clone, Debug, PartialEq)]
enum Term {
    Number(f64),
    Clock,
    Event(String),
    Operation(Box<Term>, char, Box<Term>),
}

impl Formula {
    /// Names may be in any letter case. The error is a clause that follows the metric's name.
    pub fn parse(text: &str) -> Result<Self, String> {
        if text.len() > LONGEST_EXPRESSION {
            return Err(format!("is {} bytes long; the most is {LONGEST_EXPRESSION}", text.len()));
        }
        let mut parser = Parser { rest: text.trim() };
        let term = parser.sum()?;
        if parser.rest.is_empty() { Ok(Self(term)) } else { Err(parser.expected("one of + - * /")) }
    }

    /// The events that it needs, each once, in the order written.
    pub fn events(&self) -> Vec<&str> {
        let (mut events, mut pending) = (Vec::new(), vec![&self.0]);
        while let Some(term) = pending.pop() {
            match term {
                Term::Event(name) if !events.contains(&name.as_str()) => events.push(name.as_str()),
                Term::Operation(left, _, right) => pending.extend([&**right, &**left]),
                _ => {}
            }
        }
        events
    }

    /// Its value, or `None` if it divides by zero anywhere, or needs a count or a clock that is not given.
    pub fn evaluate(&self, count: &dyn Fn(&str) -> Option<f64>, clock_hz: Option<u64>) -> Option<f64> {
        // Adding zero turns -0 into 0.
        self.0.evaluate(count, clock_hz).map(|value| value + 0.0)
    }
}

impl Term {
    fn evaluate(&self, count: &dyn Fn(&str) -> Option<f64>, clock_hz: Option<u64>) -> Option<f64> {
        let value = match self {
            Self::Number(number) => *number,
            Self::Clock => clock_hz? as f64,
            Self::Event(name) => count(name)?,
            Self::Operation(left, operator, right) => {
                let (left, right) = (left.evaluate(count, clock_hz)?, right.evaluate(count, clock_hz)?);
                match operator {
                    '+' => left + right,
                    '-' => left - right,
                    '*' => left * right,
                    _ => left / right,
                }
            }
        };
        value.is_finite().then_some(value)
    }
}

struct Parser<'a> {
    /// It never starts with white space.
    rest: &'a str,
}

impl<'a> Parser<'a> {
    fn sum(&mut self) -> Result<Term, String> {
        self.chain(&['+', '-'], |parser| parser.chain(&['*', '/'], Self::factor))
    }

    fn chain(&mut self, operators: &[char], operand: fn(&mut Self) -> Result<Term, String>) -> Result<Term, String> {
        let mut term = operand(self)?;
        while let Some(operator) = self.symbol(operators) {
            term = Term::Operation(term.into(), operator, operand(self)?.into());
        }
        Ok(term)
    }

    fn factor(&mut self) -> Result<Term, String> {
        if self.symbol(&['-']).is_some() {
            return Ok(Term::Operation(Term::Number(0.0).into(), '-', self.factor()?.into()));
        }
        if self.symbol(&['(']).is_some() {
            let term = self.sum()?;
            return self.symbol(&[')']).map(|_| term).ok_or_else(|| self.expected("`)` or one of + - * /"));
        }
        let is_number = self.rest.starts_with(|c: char| c.is_ascii_digit() || c == '.');
        let ends = |(at, c): &(usize, char)| {
            let signs_an_exponent = is_number && matches!(c, '+' | '-') && self.rest[..*at].ends_with(['e', 'E']);
            !(c.is_ascii_alphanumeric() || matches!(c, '_' | '.') || signs_an_exponent)
        };
        let length = self.rest.char_indices().find(ends).map_or(self.rest.len(), |(at, _)| at);
        match self.take(length).to_lowercase() {
            word if word.is_empty() => Err(self.expected("an event, a number or `(`")),
            word if is_number => {
                let number = word.replace('_', "").parse().ok().filter(|number: &f64| number.is_finite());
                number.map(Term::Number).ok_or(format!("has `{word}`, which is not a number such as 4, 0.5 or 1e6"))
            }
            word if word == CLOCK => Ok(Term::Clock),
            word => Ok(Term::Event(word)),
        }
    }

    fn symbol(&mut self, symbols: &[char]) -> Option<char> {
        let symbol = self.rest.chars().next().filter(|next| symbols.contains(next))?;
        self.take(symbol.len_utf8());
        Some(symbol)
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest.trim_start();
        taken
    }

    fn expected(&self, what: &str) -> String {
        match self.rest {
            "" => format!("ends where it needs {what}"),
            rest => format!("needs {what} at {rest:?}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Design;

    fn value(text: &str) -> Option<f64> {
        let count = |name: &str| [("a", 12.0), ("rate", 3.0), ("zero", 0.0)].iter().find(|e| e.0 == name).map(|e| e.1);
        Formula::parse(text).unwrap().evaluate(&count, Some(1000))
    }

    #[test]
    fn arithmetic_has_its_usual_order() {
        for (text, expected) in [
            ("a + rate * 2", 18.0),
            ("(a + rate) * 2", 30.0),
            ("a - rate - 2", 7.0),
            ("a / rate / 2", 2.0),
            ("a / rate * 2", 8.0),
            ("a/-rate + 1", -3.0),
            ("rate-1", 2.0),
            (" A *\r\n\tCLOCK_HZ ", 12_000.0),
            ("1_000 * 2.5e-1 + .5E+1", 255.0),
        ] {
            assert_eq!(value(text), Some(expected), "{text}");
        }
    }

    #[test]
    fn a_zero_divisor_anywhere_leaves_no_value() {
        for text in ["a / zero", "zero / zero", "a / (a / zero)", "a / (rate - 3)", "a * 1e308", "missing"] {
            assert_eq!(value(text), None, "{text}");
        }
    }

    #[test]
    fn a_mistake_gets_its_line_its_key_and_its_cause() {
        let deep = format!("m = '{}'", "(".repeat(100_000));
        for (line, cause) in [
            ("m = 'cycels / loads'", "`cycels`, which is not an event (did you mean `cycles`?)"),
            ("m = 'loads * clock'", "(did you mean `clock_hz`?)"),
            ("m = '2 * cpi'", "uses the metric `cpi`"),
            ("m = '* loads stores'", "needs an event, a number or `(` at \"* loads stores\""),
            ("m = 'loads stores'", "needs one of + - * / at \"stores\""),
            ("m = '1,5 * loads'", "at \",5 * loads\""),
            ("m = 'loads ÷ cycles'", "at \"÷ cycles\""),
            ("m = '4loads'", "`4loads`, which is not a number"),
            ("m = '(loads + stores'", "ends where it needs `)`"),
            ("m = ''", "ends where it needs an event"),
            ("m = '4 * clock_hz'", "uses no event"),
            ("loads = 'stores'", "has the name of an event"),
            ("IPC = 'instructions / cycles'", "lower-case"),
            (&deep, "the most is 400"),
        ] {
            let text = Design::parse(&format!("[metrics]\r\nfine = 'loads'\r\n{line}\r\n")).unwrap_err().to_string();
            let key = line.split(' ').next().unwrap();
            assert!(text.starts_with(&format!("line 3: `metrics.{key}` ")) && text.contains(cause), "{text}");
        }
    }

    #[test]
    fn a_design_stores_only_its_own_metrics_and_has_the_ready_ones_that_its_events_allow() {
        let events = "[core]\nevents = ['cycles', 'instructions', 'bus_busy']\n";
        let board = Design::parse(&format!("{events}[metrics]\ncpi = 'cycles / (1 + instructions)'")).unwrap();
        let stored = String::from_utf8(board.description().to_bytes()).unwrap();
        assert!(!stored.contains("utilisation"), "{stored}");
        let metrics = of(&serde_json::from_str(&stored).unwrap());
        let needs: Vec<_> = metrics.iter().map(|metric| (metric.name.as_str(), metric.formula.events())).collect();
        assert_eq!(needs, [("bus_utilisation", vec!["bus_busy", "cycles"]), ("cpi", vec!["cycles", "instructions"])]);
        assert_eq!(metrics[1].expression, "cycles / (1 + instructions)");
    }
}
