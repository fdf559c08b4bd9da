//! URLs.

use std::collections::BTreeMap;

use crisp_api::formats::{Url, is_uri, query_pairs};

use super::{Arguments, Library, list_of, strings::scanned};
use crate::{Context, EvalError, Map, Opaque, Value, error::fail, evaluator::Outcome};

#[derive(Debug)]
struct UrlValue {
    url: Url,
    size: usize,
}

impl Opaque for UrlValue {
    fn type_name(&self) -> &'static str {
        "kubernetes.URL"
    }

    fn equals(&self, other: &Value<'_>) -> Result<bool, EvalError> {
        Ok(self.url == other.as_opaque::<Self>().ok_or_else(EvalError::no_overload)?.url)
    }

    fn size(&self) -> usize {
        self.size
    }
}

pub(super) fn declare(library: &mut Library) {
    library.add("url(string) -> URL", |values, context| {
        let text = scanned(values, 1, context)?;
        context.allocate(text.len())?;
        match Url::parse(text) {
            Ok(url) => Ok(Value::opaque(UrlValue { url, size: text.len() })),
            Err(cause) => fail!("URL parse error during conversion from string: {cause}"),
        }
    });
    library.add("isURL(string) -> bool", |values, context| {
        context.allocate(values.text(0)?.len())?;
        Ok(is_uri(values.text(0)?).into())
    });
    library.add("URL.getScheme() -> string", |values, context| part(values, context, Url::scheme));
    library.add("URL.getHost() -> string", |values, context| part(values, context, Url::host));
    library.add("URL.getHostname() -> string", |values, context| {
        part(values, context, |url| url.hostname_and_port().0)
    });
    library.add("URL.getPort() -> string", |values, context| {
        part(values, context, |url| url.hostname_and_port().1)
    });
    library.add("URL.getEscapedPath() -> string", |values, context| {
        part(values, context, Url::escaped_path)
    });
    library.add("URL.getQuery() -> map<string,list<string>>", |values, context| {
        let mut grouped: BTreeMap<String, Vec<Value<'_>>> = BTreeMap::new();
        let query = values.opaque::<UrlValue>(0)?.url.query();
        context.allocate(query.len())?;
        for (key, value) in query_pairs(query) {
            context.allocate_values(4)?;
            grouped.entry(key).or_default().push(value.into());
        }
        let entries = grouped.into_iter().map(|(key, items)| Ok((key.into(), list_of(items)?)));
        Map::new(entries.collect::<Result<Vec<_>, EvalError>>()?).map(Value::Map)
    });
}

fn part<'a>(values: &[Value<'a>], context: &mut Context, pick: fn(&Url) -> &str) -> Outcome<'a> {
    let text = pick(&values.opaque::<UrlValue>(0)?.url);
    context.allocate(text.len())?;
    Ok(text.to_owned().into())
}
