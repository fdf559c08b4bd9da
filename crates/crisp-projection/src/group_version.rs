//! The group versions that a projection declares, which even a broken one can tell.

use std::collections::BTreeSet;
use std::fmt;

use crisp_api::document::Node;
use serde::Deserialize;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GroupVersion {
    pub group: String,
    pub version: String,
}

#[derive(Deserialize)]
struct Outline {
    group: String,
    version: String,
    #[serde(default)]
    versions: Vec<FurtherVersion>,
}

#[derive(Deserialize)]
struct FurtherVersion {
    name: String,
    served: Option<bool>,
}

impl GroupVersion {
    /// Those that the projection in `document` wants served, whatever else is wrong with it.
    pub fn declared_in(document: &Node) -> BTreeSet<Self> {
        let resource = document.get("spec").and_then(|spec| spec.get("resource"));
        let outline = resource.map(Node::decode::<Outline>);
        let Some(Outline { group, version, versions }) =
            outline.and_then(|outline| outline.map_or_else(|failed| failed.remainder, Some))
        else {
            return BTreeSet::new();
        };
        let further = versions.into_iter().filter(|it| it.served != Some(false)).map(|it| it.name);
        further.chain([version]).map(|version| Self { group: group.clone(), version }).collect()
    }

    /// The name of the APIService that routes it.
    pub fn api_service_name(&self) -> String {
        format!("{}.{}", self.version, self.group)
    }
}

impl fmt::Display for GroupVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.group, self.version)
    }
}
