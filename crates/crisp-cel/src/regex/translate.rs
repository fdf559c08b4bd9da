//! Groups, flags and repeats.

use super::{
    RegexError,
    class::{self, read_so_far, take_char},
};

const MAX_REPEAT: usize = 1000;
/// Groups and repeats within each other. Building the automaton recurses that far.
const MAX_DEPTH: usize = 64;
const MAX_LENGTH: usize = 100_000;
/// The limit on atoms, and on the effort of reading them, in which a plain character is 1.
const MAX_ATOMS: usize = 200_000;
const UNICODE_CLASS_EFFORT: usize = 64;
/// Folding the case of a class visits each of its characters.
const FOLDED_CLASS_EFFORT: usize = 1000;
const TOO_DEEP: &str = "expression nests too deeply";

pub(super) struct Translation {
    pub(super) pattern: String,
    pub(super) atoms: usize,
    pub(super) effort: usize,
}

#[derive(Clone, Copy, Default)]
struct Flags {
    fold_case: bool,
    multi_line: bool,
    dot_all: bool,
    lazy: bool,
}

/// Something that can be repeated.
#[derive(Clone, Copy, Default)]
struct Piece {
    /// Where it starts in the output.
    start: usize,
    atoms: usize,
    /// The greatest product of counts within it.
    repeats: usize,
    depth: usize,
}

/// An open group, or the whole pattern.
#[derive(Default)]
struct Group {
    flags: Flags,
    /// All but the last piece.
    whole: Piece,
    last: Option<Piece>,
}

impl Group {
    fn push(&mut self, next: Option<Piece>) {
        if let Some(last) = std::mem::replace(&mut self.last, next) {
            self.whole.atoms = self.whole.atoms.saturating_add(last.atoms);
            self.whole.repeats = self.whole.repeats.max(last.repeats);
            self.whole.depth = self.whole.depth.max(last.depth);
        }
    }

    fn close(mut self) -> Piece {
        self.push(None);
        Piece { depth: self.whole.depth + 1, ..self.whole }
    }
}

struct Translator<'p> {
    pattern: &'p str,
    rest: &'p str,
    out: String,
    group: Group,
    outer: Vec<Group>,

    effort: usize,
}

pub(super) fn translate(pattern: &str) -> Result<Translation, RegexError> {
    if pattern.len() > MAX_LENGTH {
        return Err(RegexError::new(super::TOO_LARGE, pattern));
    }
    let (out, group, outer) = Default::default();
    let mut translator = Translator { pattern, rest: pattern, out, group, outer, effort: 0 };
    let mut repeat_start = None;
    while !translator.rest.is_empty() && translator.effort <= MAX_ATOMS {
        let start = translator.rest;
        repeat_start = match take_counts(&mut translator.rest) {
            Some(counts) => translator.repeat(start, counts, repeat_start).map(|()| Some(start))?,
            None => translator.item().map(|()| None)?,
        };
    }
    let whole = translator.group.close();
    if whole.atoms.max(translator.effort) > MAX_ATOMS {
        return Err(RegexError::new(super::TOO_LARGE, pattern));
    } else if !translator.outer.is_empty() {
        return Err(RegexError::new("missing closing )", pattern));
    } else if whole.depth > MAX_DEPTH {
        return Err(RegexError::new(TOO_DEEP, pattern));
    }
    Ok(Translation { pattern: translator.out, atoms: whole.atoms, effort: translator.effort })
}

/// The least and most counts of the repeat that `rest` starts with. Any other brace is a literal.
fn take_counts(rest: &mut &str) -> Option<(usize, Option<usize>)> {
    let number = |text: &str| match text.as_bytes() {
        [b'0'] | [b'1'..=b'9', ..] if !text.contains(',') => {
            Some(text.parse().unwrap_or(usize::MAX))
        }
        _ => None,
    };
    let mut after = *rest;
    let counts = match take_char(&mut after)? {
        '*' => (0, None),
        '+' => (1, None),
        '?' => (0, Some(1)),
        '{' => {
            let end = after.trim_start_matches(|c: char| c.is_ascii_digit() || c == ',');
            let inside = read_so_far(after, end);
            after = end.strip_prefix('}')?;
            let (least, most) = inside.split_once(',').unwrap_or((inside, inside));
            (number(least)?, if most.is_empty() { None } else { Some(number(most)?) })
        }
        _ => return None,
    };
    *rest = after;
    Some(counts)
}

impl<'p> Translator<'p> {
    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn repeat(
        &mut self,
        start: &str,
        (least, most): (usize, Option<usize>),
        previous: Option<&str>,
    ) -> Result<(), RegexError> {
        let count = most.unwrap_or(least);
        if count > MAX_REPEAT || count < least {
            return Err(RegexError::new("invalid repeat count", read_so_far(start, self.rest)));
        }
        let lazy = self.eat("?") != self.group.flags.lazy;
        let refuse = |problem, from| Err(RegexError::new(problem, read_so_far(from, self.rest)));
        if let Some(previous) = previous {
            return refuse("invalid nested repetition operator", previous);
        }
        let Some(last) = &mut self.group.last else {
            return refuse("missing argument to repetition operator", start);
        };
        last.repeats = if most == Some(0) { 1 } else { last.repeats.max(1) * count.max(1) };
        if last.repeats > MAX_REPEAT {
            return refuse("invalid repeat count", start);
        }
        last.atoms = last.atoms.max(1).saturating_mul(count.max(1));
        last.depth += 1;
        if last.depth > MAX_DEPTH {
            return Err(RegexError::new(TOO_DEEP, self.pattern));
        }
        self.out.insert_str(last.start, "(?:");
        let most = most.map(|most| most.to_string()).unwrap_or_default();
        self.out += &format!("){{{least},{most}}}{}", if lazy { "?" } else { "" });
        Ok(())
    }

    fn atom(&mut self, text: &str) {
        let fold_case = self.group.flags.fold_case;
        let unicode_classes = text.matches(r"\p").count();
        // The code of a character beyond Latin-1 has more than two digits.
        let wide = text.split(r"\x{").skip(1).filter(|code| code.find('}') > Some(2)).count();
        let folded = if fold_case && text.starts_with('[') { unicode_classes + wide } else { 0 };
        self.effort += 1 + text.len() / 16;
        self.effort += unicode_classes * UNICODE_CLASS_EFFORT + folded * FOLDED_CLASS_EFFORT;
        self.group.push(Some(Piece { start: self.out.len(), atoms: 1, repeats: 1, depth: 0 }));
        self.out.extend(if fold_case { ["(?i:", text, ")"] } else { ["", text, ""] });
    }

    fn item(&mut self) -> Result<(), RegexError> {
        let flags = self.group.flags;
        let atom = match self.rest.as_bytes() {
            [b'(', ..] => return self.open(),
            [b')', ..] => return self.close(),
            [b'\\', b'Q', ..] => {
                let quoted;
                (quoted, self.rest) =
                    self.rest[2..].split_once(r"\E").unwrap_or((&self.rest[2..], ""));
                quoted.chars().for_each(|character| self.atom(&class::literal(character.into())));
                return Ok(());
            }
            [b'|', ..] => {
                self.rest = &self.rest[1..];
                self.effort += 1;
                self.group.push(None);
                self.out.push('|');
                return Ok(());
            }
            [b'[', ..] => class::class(&mut self.rest)?,
            [b'\\', letter @ (b'A' | b'z' | b'b' | b'B'), ..] => {
                self.rest = &self.rest[2..];
                format!(r"(?-u:\{})", char::from(*letter))
            }
            [b'\\', ..] => match class::named(&mut self.rest)? {
                Some(class) => class,
                None => class::literal(class::escape(&mut self.rest)?),
            },
            _ => match take_char(&mut self.rest).unwrap_or_default() {
                '.' if flags.dot_all => "(?s:.)".into(),
                anchor @ ('^' | '$') if flags.multi_line => format!("(?m:{anchor})"),
                special @ ('.' | '^' | '$') => special.into(),
                character => class::literal(character.into()),
            },
        };
        self.atom(&atom);
        Ok(())
    }

    fn open(&mut self) -> Result<(), RegexError> {
        let start = self.rest;
        let mut flags = self.group.flags;
        if start.len() > 4 && self.eat("(?P<") || start.len() > 3 && self.eat("(?<") {
            let refuse = |part| RegexError::new("invalid named capture", part);
            let name;
            (name, self.rest) = self.rest.split_once('>').ok_or_else(|| refuse(start))?;
            if name.is_empty() || !name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_') {
                return Err(refuse(read_so_far(start, self.rest)));
            }
        } else if self.eat("(?") {
            if self.read_flags(start, &mut flags)? == ')' {
                self.group.flags = flags;
                return Ok(());
            }
        } else {
            self.eat("(");
        }
        if self.outer.len() >= MAX_DEPTH {
            return Err(RegexError::new(TOO_DEEP, self.pattern));
        }
        let whole = Piece { start: self.out.len(), ..Piece::default() };
        self.outer.push(std::mem::replace(&mut self.group, Group { flags, whole, last: None }));
        self.effort += 1;
        self.out += "(?:";
        Ok(())
    }

    /// Reads `i-s` and the `:` or `)` after it, and gives that last character.
    fn read_flags(&mut self, start: &'p str, flags: &mut Flags) -> Result<char, RegexError> {
        let mut on = true;
        loop {
            let after_minus = read_so_far(start, self.rest).ends_with('-');
            match take_char(&mut self.rest) {
                Some('i') => flags.fold_case = on,
                Some('m') => flags.multi_line = on,
                Some('s') => flags.dot_all = on,
                Some('U') => flags.lazy = on,
                Some('-') if on => on = false,
                Some(end @ (':' | ')')) if !after_minus => return Ok(end),
                _ => break,
            }
        }
        Err(RegexError::new("invalid or unsupported Perl syntax", read_so_far(start, self.rest)))
    }

    fn close(&mut self) -> Result<(), RegexError> {
        let outer =
            self.outer.pop().ok_or_else(|| RegexError::new("unexpected )", self.pattern))?;
        let piece = std::mem::replace(&mut self.group, outer).close();
        self.group.push(Some(piece));
        self.rest = &self.rest[1..];
        self.out.push(')');
        Ok(())
    }
}
