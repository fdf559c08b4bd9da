//! `-o junit`: a test case for each object.

use std::io::{self, Write};

use crisp_api::printable;
use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::cases::{self, Case, Summary, Verdict};
use super::human;
use crate::review::Review;

type Xml<'a> = Writer<&'a mut dyn Write>;

pub(super) fn write(review: &Review, out: &mut dyn Write) -> io::Result<()> {
    let cases = cases::of(review);
    let summary = Summary::of(review, &cases);
    let [tests, failures, skipped] =
        [cases.len(), summary.invalid, summary.unchecked].map(|count| count.to_string());
    let totals =
        [("name", "crisp vet"), ("tests", &tests), ("failures", &failures), ("errors", "0")];

    let mut xml = Writer::new_with_indent(out, ' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    xml.create_element("testsuites").with_attributes(totals).write_inner_content(|xml| {
        let suite = xml.create_element("testsuite").with_attributes(totals);
        suite.with_attribute(("skipped", skipped.as_str())).write_inner_content(|xml| {
            cases.iter().try_for_each(|case| write_case(case, review, xml))
        })?;
        Ok(())
    })?;
    writeln!(xml.into_inner())
}

fn write_case(case: &Case, review: &Review, xml: &mut Xml) -> io::Result<()> {
    let name = match (case.object, case.findings.first()) {
        (Some(object), _) => object.to_string(),
        (None, finding) => finding.map(|finding| finding.place.to_string()).unwrap_or_default(),
    };
    let (name, file) = (printable(&name), printable(case.file));
    let attributes = [("name", name.as_str()), ("classname", &file), ("file", &file)];
    let element = xml.create_element("testcase").with_attributes(attributes);
    if case.verdict == Verdict::Valid && case.findings.is_empty() {
        return element.write_empty().map(drop);
    }
    let lines: Vec<_> = case.findings.iter().map(|finding| human::plain_text(finding)).collect();
    let text = lines.join("\n");
    element.write_inner_content(|xml| {
        if let Some(first) = case.findings.iter().find(|finding| review.fails_on(finding)) {
            let message = printable(first.message.lines().next().unwrap_or_default());
            let attributes = [("type", first.check.id()), ("message", &message)];
            let failure = xml.create_element("failure").with_attributes(attributes);
            return failure.write_text_content(BytesText::new(&text)).map(drop);
        }
        if case.verdict == Verdict::Unchecked {
            let reason = ("message", "skipped, or no schema is at hand");
            xml.create_element("skipped").with_attribute(reason).write_empty()?;
        }
        if !text.is_empty() {
            xml.create_element("system-out").write_text_content(BytesText::new(&text))?;
        }
        Ok(())
    })?;
    Ok(())
}
