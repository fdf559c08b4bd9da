//! Puts the cases' webhooks and policies in the cluster, where both sides read them.

#[path = "../cli/admission/webhook.rs"]
#[allow(dead_code, reason = "no case releases a call that hangs")]
mod webhook;

use base64::prelude::{BASE64_STANDARD, Engine};
use crisp_testbed::pki::Identity;
use crisp_testbed::{Client, ControlPlane, wait_until};
use serde::Deserialize;
use serde_json::{Value, json};

use self::webhook::Webhook;
use crate::plan::Kind;
use crate::player::namespaces;
use crate::template::overlay;

const API: &str = "/apis/admissionregistration.k8s.io";
/// The namespace of the rules that are made last, and so show that all have arrived.
const READY: &str = "ready";

/// One entry of a case's `admission`, with the fields that it sets. See README.md.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Entry {
    MutatingWebhook(Value),
    ValidatingWebhook(Value),
    MutatingPolicy(Value),
    ValidatingPolicy(Value),
}

pub(crate) struct Rules<'a> {
    cluster: &'a ControlPlane,
    admin: Client,
    webhook: Webhook,
    /// A second webhook, whose certificate is a CA's own.
    self_signed: (Webhook, String),
}

/// What an entry is called, and what it is confined to.
struct Place<'a> {
    name: String,
    group: &'a str,
    namespaces: &'a [String],
}

impl<'a> Rules<'a> {
    pub(crate) fn install(cluster: &'a ControlPlane, kinds: &[Kind]) -> Self {
        let kubectl = cluster.kubectl().stdin(include_str!("admission.yaml"));
        kubectl.run(["apply", "--validate=false", "-f", "-"]);
        let (admin, identity) = (cluster.client("admin"), cluster.serving_certificate());
        // No controller runs, so it never goes.
        assert_eq!(admin.request("DELETE", "/api/v1/namespaces/terminating").send().status, 200);
        let rules = Self {
            cluster,
            admin,
            webhook: Webhook::start(&identity),
            self_signed: self_signed(identity),
        };
        for (group, case) in
            kinds.iter().flat_map(|kind| kind.cases.iter().map(|case| (&kind.group, case)))
        {
            for (number, entry) in case.admission.iter().enumerate() {
                let name = format!("{}-{}-{number}", group.split('.').next().unwrap(), case.index);
                let made =
                    rules.add(entry.clone(), &Place { name, group, namespaces: &namespaces(case) });
                made.unwrap_or_else(|refusal| panic!("{}: {refusal}", case.origin));
            }
        }
        let label = "Object{metadata: Object.metadata{labels: {'ready': 'yes'}}}";
        for entry in [
            Entry::MutatingWebhook(json!({"reply": {"warnings": ["mutating"]}})),
            Entry::ValidatingWebhook(json!({"reply": {"warnings": ["validating"]}})),
            Entry::MutatingPolicy(json!({"mutations": [label]})),
            Entry::ValidatingPolicy(
                json!({"validations": ["false"], "binding": {"validationActions": ["Warn"]}}),
            ),
        ] {
            rules
                .add(
                    entry,
                    &Place { name: READY.to_owned(), group: "*", namespaces: &[READY.to_owned()] },
                )
                .unwrap();
        }
        rules
    }

    fn add(&self, entry: Entry, place: &Place<'_>) -> Result<(), String> {
        match entry {
            Entry::MutatingWebhook(fields) => self.add_webhook("mutating", fields, place),
            Entry::ValidatingWebhook(fields) => self.add_webhook("validating", fields, place),
            Entry::MutatingPolicy(mut spec) => {
                spell_out(&mut spec["mutations"], |source| match source.starts_with('[') {
                    true => json!({"patchType": "JSONPatch", "jsonPatch": {"expression": source}}),
                    false => {
                        json!({"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": source}})
                    }
                });
                let spec = over(json!({"reinvocationPolicy": "Never"}), spec);
                self.add_policy("v1beta1/mutating", spec, json!({}), place)
            }
            Entry::ValidatingPolicy(mut spec) => {
                spell_out(&mut spec["validations"], |source| json!({"expression": source}));
                self.add_policy(
                    "v1/validating",
                    spec,
                    json!({"validationActions": ["Deny"]}),
                    place,
                )
            }
        }
    }

    fn add_webhook(&self, phase: &str, mut fields: Value, place: &Place<'_>) -> Result<(), String> {
        let (reply, ca_bundle) = (take(&mut fields, "reply"), self.cluster.ca_bundle());
        let client = match take(&mut fields, "through").as_str() {
            None => json!({"url": self.webhook.url(reply), "caBundle": ca_bundle}),
            Some("self-signed") => {
                json!({"url": self.self_signed.0.url(reply), "caBundle": self.self_signed.1})
            }
            Some("another-ca") => {
                json!({"url": self.webhook.url(reply), "caBundle": self.self_signed.1})
            }
            Some(service) => {
                let (port, path) = (self.webhook.port, self.webhook.path(reply));
                let service =
                    json!({"namespace": "default", "name": service, "port": port, "path": path});
                json!({"service": service, "caBundle": ca_bundle})
            }
        };
        let usual = json!({
            "name": "hook.example.com",
            "clientConfig": client,
            "rules": [place.rule(take(&mut fields, "rule"))],
            "namespaceSelector": place.selector(),
            "sideEffects": "None",
            "admissionReviewVersions": ["v1"],
        });
        let configuration =
            json!({"metadata": {"name": place.name}, "webhooks": [over(usual, fields)]});
        self.create(&format!("v1/{phase}webhookconfigurations"), &configuration)
    }

    fn add_policy(
        &self,
        prefix: &str,
        mut spec: Value,
        mut binding: Value,
        place: &Place<'_>,
    ) -> Result<(), String> {
        let (rule, metadata) = (place.rule(take(&mut spec, "rule")), json!({"name": place.name}));
        binding["policyName"] = place.name.as_str().into();
        let binding = over(binding, take(&mut spec, "binding"));
        let usual = json!({"matchConstraints": {"resourceRules": [rule], "namespaceSelector": place.selector()}});
        self.create(
            &format!("{prefix}admissionpolicies"),
            &json!({"metadata": metadata, "spec": over(usual, spec)}),
        )?;
        self.create(
            &format!("{prefix}admissionpolicybindings"),
            &json!({"metadata": metadata, "spec": binding}),
        )
    }

    fn create(&self, collection: &str, object: &Value) -> Result<(), String> {
        let answer = self.admin.request("POST", &format!("{API}/{collection}")).json(object).send();
        if answer.status == 201 { Ok(()) } else { Err(answer.text()) }
    }
}

impl Place<'_> {
    fn rule(&self, fields: Value) -> Value {
        let usual = json!({
            "apiGroups": [self.group],
            "apiVersions": ["*"],
            "resources": ["widgets"],
            "operations": ["CREATE", "UPDATE"],
        });
        over(usual, fields)
    }

    fn selector(&self) -> Value {
        json!({"matchExpressions": [{"key": "kubernetes.io/metadata.name", "operator": "In", "values": self.namespaces}]})
    }
}

/// Waits until a side runs every rule, and the reference's mutating policies know the kind's schema.
pub(crate) fn wait_for_rules(client: &Client, kind: &Kind) {
    let namespace = if kind.definition.is_namespaced() {
        format!("/namespaces/{READY}")
    } else {
        String::new()
    };
    for version in kind.definition.all_versions() {
        let api_version = format!("{}/{}", kind.group, version.name);
        let object =
            json!({"apiVersion": api_version, "kind": "Widget", "metadata": {"name": READY}});
        wait_until("the admission rules to apply", || {
            let request = client
                .request("POST", &format!("/apis/{api_version}{namespace}/widgets?dryRun=All"));
            let answer = request.json(&object).send();
            let is_mutated = answer.json()["metadata"]["labels"]["ready"] == "yes";
            (is_mutated && answer.headers.get_all("Warning").iter().count() == 3).then_some(())
        });
    }
}

fn self_signed(like: Identity) -> (Webhook, String) {
    let mut params = rcgen::CertificateParams::new(["127.0.0.1".to_owned()]).unwrap();
    params.is_ca = rcgen::IsCa::Ca(rcgen::BasicConstraints::Unconstrained);
    let key = rcgen::KeyPair::generate().unwrap();
    let certificate_pem = params.self_signed(&key).unwrap().pem();
    let ca_bundle = BASE64_STANDARD.encode(&certificate_pem);
    (Webhook::start(&Identity { certificate_pem, key_pem: key.serialize_pem(), ..like }), ca_bundle)
}

fn take(fields: &mut Value, key: &str) -> Value {
    fields.as_object_mut().unwrap().remove(key).unwrap_or_else(|| json!({}))
}

fn over(mut usual: Value, fields: Value) -> Value {
    overlay(&mut usual, fields);
    usual
}

/// Replaces each item that is a bare expression.
fn spell_out(list: &mut Value, spell: impl Fn(&str) -> Value) {
    for item in list.as_array_mut().into_iter().flatten() {
        if let Some(source) = item.as_str() {
            *item = spell(source);
        }
    }
}
