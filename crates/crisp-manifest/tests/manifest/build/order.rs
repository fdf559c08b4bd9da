//! Dependency order.

use super::{annotation, find, manifests, names, project};
use crate::support::{Project, repository};

fn order(short: &str) -> String {
    names(&project(short).built(&[".", "--validate=false"])).join(" ")
}

const POD: &str = "kind: Pod\nmetadata: {name: p, labels: {app: a}}\nspec:";
const RBAC: &str = "apiVersion: rbac.authorization.k8s.io/v1\nkind:";
const SERVICE: &str = "kind: Service\nmetadata: {name: s}\nspec: {selector: {app: a}}";

#[test]
fn an_object_follows_what_it_needs_and_nothing_else() {
    let plain = |kind: &str, name: &str| format!("kind: {kind}\nmetadata: {{name: {name}}}");
    let binding = |account: &str| {
        let fields = format!(
            "roleRef: {{kind: Role, name: r}}\nsubjects: [{{kind: ServiceAccount, \
             name: {account}}}]"
        );
        format!("{RBAC} RoleBinding\nmetadata: {{name: b}}\n{fields}")
    };
    let crd = |kind: &str| {
        format!("kind: CRD\nmetadata: {{name: a}}\nspec: {{group: kv.example.org, kind: {kind}}}")
    };
    let aggregated = |version: &str| {
        let spec = format!("{{group: kv.example.org, version: {version}}}");
        format!(
            "apiVersion: apiregistration.k8s.io/v1\nkind: APIService\nmetadata: {{name: a}}\n\
             spec: {spec}"
        )
    };
    let token = "kind: Secret\ntype: kubernetes.io/service-account-token\n\
        metadata: {name: t, annotations: {kubernetes.io/service-account.name: a}}";
    let user = format!(
        "{POD} {{serviceAccountName: a, containers: [{{envFrom: [{{secretRef: {{name: a}}}}, \
         {{configMapRef: {{name: a}}}}]}}]}}"
    );
    let quota = |namespace: &str| plain("ResourceQuota", &format!("q, namespace: {namespace}"));
    for (follower, needed, unrelated) in [
        (plain("ConfigMap", "c"), plain("Namespace", "default"), plain("Namespace", "other")),
        (plain("Cache", "c"), crd("Cache"), crd("Alert")),
        (plain("Cache", "c"), aggregated("v1"), aggregated("v2")),
        (user.clone(), plain("Secret", "a"), plain("Secret", "b")),
        (user.clone(), plain("ConfigMap", "a"), plain("ConfigMap", "b")),
        (user.clone(), plain("ServiceAccount", "a"), plain("ServiceAccount", "default")),
        (user.clone(), binding("a"), binding("default")),
        (user, quota("default"), quota("other")),
        (format!("{POD} {{}}"), binding("default"), binding("a")),
        (
            binding("a"),
            format!("{RBAC} Role\nmetadata: {{name: r}}"),
            format!("{RBAC} ClusterRole\nmetadata: {{name: r}}"),
        ),
        (token.to_owned(), plain("ServiceAccount", "a"), plain("ServiceAccount", "b")),
    ] {
        let both = |other: &str| order(&format!("{follower}\n---\n{other}"));
        assert!(both(&needed).ends_with(&order(&follower)), "{follower}\nshould follow\n{needed}");
        assert!(
            both(&unrelated).starts_with(&order(&follower)),
            "{follower}\nshould not follow\n{unrelated}"
        );
    }
}

#[test]
fn a_webhook_follows_the_workloads_behind_its_service() {
    let webhook = "apiVersion: admissionregistration.k8s.io/v1\n\
        kind: ValidatingWebhookConfiguration\n\
        metadata: {name: w}\nwebhooks: [{clientConfig: {service: {namespace: default, name: s}}}]";
    let other = "kind: Pod\nmetadata: {name: other, labels: {app: b}}";
    assert_eq!(
        order(&format!("{webhook}\n---\n{SERVICE}\n---\n{POD} {{}}\n---\n{other}")),
        "Service/s Pod/p ValidatingWebhookConfiguration/w Pod/other"
    );
}

#[test]
fn a_requirement_wins_over_an_inferred_edge() {
    let secret = "kind: ManagedSecret\nmetadata: {name: a}\nspec: {requires: [Pod/p]}";
    let pod = format!("{POD} {{imagePullSecrets: [{{name: a}}, {{name: b}}]}}");
    let other = "kind: Secret\nmetadata: {name: b}";
    assert_eq!(order(&format!("{secret}\n---\n{pod}\n---\n{other}")), "Secret/b Pod/p Secret/a");
}

#[test]
fn a_reflected_secret_is_recorded_on_its_users_in_any_namespace() {
    let project = project(&format!(
        "{POD} {{containers: [{{name: a, image: a, envFrom: [{{secretRef: {{name: tls}}}}]}}]}}\n\
         ---\n\
         kind: SecretRef\nmetadata: {{name: tls, namespace: certs}}\n\
         spec: {{keys: [], reflect: true, requires: [ConfigMap/issuer]}}\n---\n\
         kind: ConfigMap\nmetadata: {{name: issuer, namespace: certs}}"
    ));
    let built = project.built(&[".", "--closed"]);
    assert_eq!(names(&built), ["ConfigMap/issuer", "Pod/p"]);
    let recorded = &annotation(find(&built, "Pod/p"), "secret-refs")[0];
    assert_eq!(
        (&recorded["namespace"], &recorded["spec"]["reflect"]),
        (&"certs".into(), &true.into())
    );
}

#[test]
fn many_pods_follow_many_quotas() {
    let many = |kind: &str| {
        (0..40)
            .map(|n| format!("kind: {kind}\nmetadata: {{name: n{n}}}\n---\n"))
            .collect::<String>()
    };
    assert_eq!(
        order(&(many("Pod") + &many("ResourceQuota"))),
        order(&(many("ResourceQuota") + &many("Pod")))
    );
}

#[test]
fn a_long_chain_is_put_in_order() {
    let link = |n: usize| {
        format!(
            "kind: ConfigMap\nmetadata: {{name: c{n}, annotations: {{@/requires: \
             ConfigMap/c{}}}}}\n---\n",
            n + 1
        )
    };
    let chain =
        (0..2000).map(link).collect::<String>() + "kind: ConfigMap\nmetadata: {name: c2000}";
    let built = Project::new().stdin(manifests(&chain)).built(&["-", "--validate=false"]);
    assert!(names(&built).into_iter().eq((0..=2000).rev().map(|n| format!("ConfigMap/c{n}"))));
}

#[test]
fn the_shop_follows_crisp_and_its_database() {
    let built =
        Project::new().built(&[&repository("examples/shop"), &repository("manifests/10-crd.yaml")]);
    let names = names(&built);
    let chain = [
        "Namespace/shop",
        "Secret/db",
        "StatefulSet/db",
        "CustomResourceProjection/shop-orders",
        "Deployment/web",
    ];
    assert_eq!(
        names.iter().filter(|name| chain.contains(&name.as_str())).collect::<Vec<_>>(),
        chain
    );
    let place = |wanted: &str| names.iter().position(|name| name.ends_with(wanted)).unwrap();
    assert!(place("/customresourceprojections.crisp.kubecrisp.io") < place("/shop-orders"));
}
