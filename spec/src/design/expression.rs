//! Small expressions of a design's signals.
//!
//! ```text
//! any     = all { ("||" | "or") all }
//! all     = test { ("&&" | "and") test }
//! test    = "not" test | operand [ ("==" | "!=" | "<" | "<=" | ">" | ">=") operand ]
//! operand = "!" operand | "(" any ")" | number | path [ "[" bit [ ":" bit ] "]" ]
//!         | "rise(" any ")" | "fall(" any ")" | "delay(" any [ "," clocks ] ")"
//! ```

use crate::suggest;
use serde::Deserialize;

/// It bounds the depth of every recursion over an expression.
const LONGEST_TEXT: usize = 1000;
const LONGEST_DELAY: u64 = 64;

/// Unsigned comparisons. The other three are these with their operands swapped or inverted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    /// Neither is 0.
    And,
    /// Either is not 0.
    Or,
    /// They are equal.
    Equal,
    /// The first is less.
    Less,
}

/// A value of up to 64 bits. As a condition it holds when it is not 0.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub enum Expression {
    /// A constant.
    Number(u64),
    /// A path from the top module, and the bits to take as the Verilog numbers them.
    Signal(String, Option<(u64, u64)>),
    /// 1 if the operand is 0.
    Not(Box<Expression>),
    /// 1 or 0.
    Binary(Operator, Box<Expression>, Box<Expression>),
    /// The operand this many clocks ago.
    Delay(Box<Expression>, usize),
}

impl Expression {
    fn not(self) -> Self {
        Self::Not(Box::new(self))
    }

    fn with(self, operator: Operator, other: Self) -> Self {
        Self::Binary(operator, Box::new(self), Box::new(other))
    }

    /// The same, with `prefix` before each signal's path.
    pub(super) fn under(&self, prefix: &str) -> Self {
        match self {
            Self::Number(value) => Self::Number(*value),
            Self::Signal(path, bits) => Self::Signal(format!("{prefix}{path}"), *bits),
            Self::Not(inner) => inner.under(prefix).not(),
            Self::Binary(operator, a, b) => a.under(prefix).with(*operator, b.under(prefix)),
            Self::Delay(inner, clocks) => Self::Delay(Box::new(inner.under(prefix)), *clocks),
        }
    }

    /// Each mention of a signal.
    pub fn signals(&self) -> Vec<(&str, Option<(u64, u64)>)> {
        match self {
            Self::Number(_) => Vec::new(),
            Self::Signal(path, bits) => vec![(path, *bits)],
            Self::Not(inner) | Self::Delay(inner, _) => inner.signals(),
            Self::Binary(_, a, b) => [a.signals(), b.signals()].concat(),
        }
    }
}

impl TryFrom<String> for Expression {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        if text.len() > LONGEST_TEXT {
            return Err(format!("an expression may have at most {LONGEST_TEXT} characters"));
        }
        if let Some(cause) = suggest::stray(&text.replace(char::is_whitespace, "")) {
            return Err(format!("the expression {cause}"));
        }
        let mut parser = Parser { rest: &text, edges: 0 };
        let expression = parser.any()?;
        if parser.rest.trim().is_empty() {
            Ok(expression)
        } else {
            Err(parser.expected("`&&`, `||`, a comparison or the end"))
        }
    }
}

struct Parser<'a> {
    rest: &'a str,
    /// An edge uses its operand twice, so nested ones must be few.
    edges: usize,
}

type Parsed = Result<Expression, String>;

fn in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_$.".contains(c)
}

impl Parser<'_> {
    fn expected(&self, what: &str) -> String {
        match self.rest.trim() {
            "" => format!("the expression ends where it needs {what}"),
            rest => format!("the expression needs {what} at `{rest}`"),
        }
    }

    /// Takes the first of `tokens` that comes next. A word must end there.
    fn take(&mut self, tokens: &[&'static str]) -> Option<&'static str> {
        self.rest = self.rest.trim_start();
        let comes = |token: &&&str| {
            let (head, tail) = self.rest.split_at_checked(token.len()).unwrap_or_default();
            head.eq_ignore_ascii_case(token) && !(token.ends_with(in_name) && tail.starts_with(in_name))
        };
        let token = *tokens.iter().find(comes)?;
        self.rest = &self.rest[token.len()..];
        Some(token)
    }

    fn need(&mut self, token: &'static str) -> Result<(), String> {
        self.take(&[token]).map(drop).ok_or_else(|| self.expected(&format!("`{token}`")))
    }

    fn any(&mut self) -> Parsed {
        let mut all = self.all()?;
        while self.take(&["||", "or"]).is_some() {
            all = all.with(Operator::Or, self.all()?);
        }
        Ok(all)
    }

    fn all(&mut self) -> Parsed {
        let mut test = self.test()?;
        while self.take(&["&&", "and"]).is_some() {
            test = test.with(Operator::And, self.test()?);
        }
        Ok(test)
    }

    fn test(&mut self) -> Parsed {
        if self.take(&["not"]).is_some() {
            return Ok(self.test()?.not());
        }
        let a = self.operand()?;
        let Some(comparison) = self.take(&["==", "!=", "<=", ">=", "<", ">"]) else { return Ok(a) };
        let b = self.operand()?;
        Ok(match comparison {
            "==" => a.with(Operator::Equal, b),
            "!=" => a.with(Operator::Equal, b).not(),
            "<" => a.with(Operator::Less, b),
            ">=" => a.with(Operator::Less, b).not(),
            ">" => b.with(Operator::Less, a),
            _ => b.with(Operator::Less, a).not(),
        })
    }

    fn operand(&mut self) -> Parsed {
        let opening = match self.take(&["!", "(", "rise(", "fall(", "delay("]) {
            Some("!") => return Ok(self.operand()?.not()),
            Some(opening) => opening,
            None if self.rest.starts_with(|c: char| c.is_ascii_digit()) => {
                return self.number().map(Expression::Number);
            }
            None => return self.signal(),
        };
        let inner = self.any()?;
        let clocks = if opening == "delay(" && self.take(&[","]).is_some() { self.number()? } else { 1 };
        self.need(")")?;
        self.edges += usize::from(matches!(opening, "rise(" | "fall("));
        if clocks > LONGEST_DELAY || self.edges > 8 {
            return Err(format!("an expression may have delays of up to {LONGEST_DELAY} clocks, and 8 edges"));
        }
        let earlier = Expression::Delay(Box::new(inner.clone()), clocks as usize);
        Ok(match opening {
            "rise(" => inner.with(Operator::And, earlier.not()),
            "fall(" => inner.not().with(Operator::And, earlier),
            "delay(" => earlier,
            _ => inner,
        })
    }

    /// Decimal, `0x`, `0b`, or as in Verilog.
    fn number(&mut self) -> Result<u64, String> {
        self.rest = self.rest.trim_start();
        let (text, rest) = self.rest.split_at(self.rest.find(|c| !in_name(c) && c != '\'').unwrap_or(self.rest.len()));
        let text = text.to_ascii_lowercase().replace('_', "");
        let based = text.split_once('\'').map(|(_, based)| based).or_else(|| text.strip_prefix('0'));
        let (radix, digits) = match based.and_then(|based| based.split_at_checked(1)) {
            Some(("x" | "h", digits)) => (16, digits),
            Some(("b", digits)) => (2, digits),
            Some(("d", digits)) => (10, digits),
            _ => (10, text.as_str()),
        };
        let value = u64::from_str_radix(digits, radix).map_err(|_| self.expected("a number of up to 64 bits"))?;
        self.rest = rest;
        Ok(value)
    }

    /// An index that a `.` follows names a generated block, and belongs to the path.
    fn signal(&mut self) -> Parsed {
        let mut path = String::new();
        loop {
            let (part, rest) = self.rest.split_at(self.rest.find(|c| !in_name(c)).unwrap_or(self.rest.len()));
            if part.is_empty() {
                return Err(self.expected("a signal or a number"));
            }
            path += part;
            self.rest = rest;
            if self.take(&["["]).is_none() {
                return Ok(Expression::Signal(path, None));
            }
            let first = self.number()?;
            let second = if self.take(&[":"]).is_some() { self.number()? } else { first };
            self.need("]")?;
            if !self.rest.starts_with('.') {
                return Ok(Expression::Signal(path, Some((first, second))));
            }
            path += &format!("[{first}]");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Parsed {
        Expression::try_from(text.to_owned())
    }

    #[test]
    fn words_and_symbols_bind_as_in_verilog() {
        assert_eq!(parse("a or not b == 8'hff AND order"), parse("a || ((!(b == 255)) && order)"));
        assert_eq!(parse("!a == 0b1"), parse("(!a) == 1"));
        assert_eq!(parse("lane[2].q[7:4] > 0x3").unwrap().signals(), [("lane[2].q", Some((7, 4)))]);
    }

    #[test]
    fn a_mistake_is_placed() {
        assert_eq!(parse("a & b").unwrap_err(), "the expression needs `&&`, `||`, a comparison or the end at `& b`");
        assert_eq!(parse("rise(a").unwrap_err(), "the expression ends where it needs `)`");
        assert!(parse("delay(a, 65)").is_err() && parse(&"(".repeat(999)).is_err() && parse("é").is_err());
        assert!(parse(&format!("{}a{}", "rise(".repeat(40), ")".repeat(40))).is_err());
    }
}
