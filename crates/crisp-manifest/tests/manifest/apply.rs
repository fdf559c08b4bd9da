//! `crisp apply`, against the real API server.
//! No controller runs, so the tests write statuses themselves.

mod dry_run;
mod ownership;
mod secrets;
mod waits;

use std::sync::Mutex;
use std::{fs, thread};

use crisp_api::document::read_value;
use crisp_manifest::Apply;
use crisp_testbed::{Client, ControlPlane, free_port, wait_until};
use serde_json::{Value, json};

use crate::support::{Output, Project, repository};

/// A namespace that no other test has, and a directory to apply `a.yaml` from.
struct Stage {
    plane: &'static ControlPlane,
    admin: Client,
    namespace: &'static str,
    project: Project,
    /// The outcome of an apply that a controller runs beside.
    ended: Mutex<Option<Output>>,
}

impl Stage {
    /// The namespace does not exist yet.
    fn bare(namespace: &'static str) -> Option<Self> {
        let plane = ControlPlane::shared()?;
        let project = Project::new().variable("KUBECONFIG", plane.kubeconfig("admin"));
        Some(Self {
            plane,
            admin: plane.client("admin"),
            namespace,
            project,
            ended: Mutex::default(),
        })
    }

    fn new(namespace: &'static str) -> Option<Self> {
        let stage = Self::bare(namespace)?;
        stage.create("/api/v1/namespaces", &json!({"metadata": {"name": namespace}}));
        Some(stage)
    }

    /// `GROUP` in the text becomes an API group of this stage's own.
    fn apply(&self, manifests: &str, flags: &[&str]) -> Output {
        self.project.write(
            "a.yaml",
            manifests.replace("GROUP", &format!("{}.example.org", self.namespace)),
        );
        self.project.run(Apply::run, &[&["a.yaml", "-n", self.namespace], flags].concat())
    }

    /// The flag for a user with the grants of `tenant.yaml`.
    fn tenant(&self) -> String {
        let user = self.plane.fresh_user();
        self.apply(&include_str!("apply/tenant.yaml").replace("USER", &user), &[]).expect(0);
        let client = self.plane.client(&user);
        wait_until("the grant", || (client.get(&self.path("pods")).status == 200).then_some(()));
        format!("--kubeconfig={}", self.plane.kubeconfig(&user).display())
    }

    /// Applies while `controller` plays the cluster's part.
    fn apply_beside(&self, manifests: &str, controller: impl FnOnce()) -> Output {
        self.beside(|| self.apply(manifests, &["--timeout", "1m"]), controller)
    }

    fn beside(&self, apply: impl FnOnce() -> Output + Send, controller: impl FnOnce()) -> Output {
        thread::scope(|scope| {
            scope.spawn(|| {
                let output = apply();
                *self.ended.lock().unwrap() = Some(output);
            });
            controller();
        });
        self.ended.lock().unwrap().take().unwrap()
    }

    /// Fails as soon as the apply has ended without bringing it about.
    fn until<T>(&self, what: &str, probe: impl Fn() -> Option<T>) -> T {
        wait_until(what, || {
            let ended = self.ended.lock().unwrap().as_ref().map(|output| format!("{output:#?}"));
            probe().or_else(|| ended.map(|output| panic!("there is no {what}: {output}")))
        })
    }

    /// `name` is as in `apps/deployments/web`, `configmaps/a` or `GROUP/caches/main`.
    fn path(&self, name: &str) -> String {
        let namespace = self.namespace;
        match name
            .replace("GROUP", &format!("{namespace}.example.org"))
            .splitn(3, '/')
            .collect::<Vec<_>>()[..]
        {
            [group, plural, name] => {
                format!("/apis/{group}/v1/namespaces/{namespace}/{plural}/{name}")
            }
            _ => format!("/api/v1/namespaces/{namespace}/{name}"),
        }
    }

    fn get(&self, name: &str) -> Option<Value> {
        Some(self.admin.get(&self.path(name)))
            .filter(|answer| answer.status == 200)
            .map(|it| it.json())
    }

    fn wait_for(&self, name: &str) -> Value {
        self.until(name, || self.get(name))
    }

    #[track_caller]
    fn create(&self, collection: &str, object: &Value) {
        let answer = self.admin.request("POST", collection).json(object).send();
        assert_eq!(answer.status, 201, "{answer:?}");
    }

    /// As the manager `controller`.
    #[track_caller]
    fn patch(&self, path: &str, patch: &Value) {
        let request = self.admin.request("PATCH", &format!("{path}?fieldManager=controller"));
        let answer = request
            .header("Content-Type", "application/merge-patch+json")
            .body(patch.to_string())
            .send();
        assert_eq!(answer.status, 200, "{answer:?}");
    }

    /// Waits for the object, and gives it the status.
    #[track_caller]
    fn report(&self, name: &str, status: &Value) {
        self.wait_for(name);
        self.patch(&format!("{}/status", self.path(name)), &json!({"status": status}));
    }
}

fn config_map(name: &str, requires: &str) -> String {
    let annotations =
        (!requires.is_empty()).then(|| json!({"build.kubecrisp.io/requires": requires}));
    let metadata = json!({"name": name, "annotations": annotations});
    format!("---\n{}\n", json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata}))
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| text.contains(part)), "{parts:?} in:\n{text}");
}

#[test]
fn what_can_be_known_in_advance_fails_before_the_first_write() {
    let Some(stage) = Stage::new("early") else { return };
    stage.apply(include_str!("apply/cache.yaml").split("---").next().unwrap(), &[]).expect(0);
    for (object, cause) in [
        ("{apiVersion: GROUP/v1, kind: Thing, metadata: {name: a}}", "error[kind-unknown]"),
        ("{apiVersion: GROUP/v2, kind: Cache, metadata: {name: a}}", "error[kind-version]"),
        (
            "{apiVersion: GROUP/v1, kind: Cache, metadata: {name: a}, spec: {size: 10}}",
            "error[schema]",
        ),
        ("{apiVersion: v1, kind: ConfigMap, metadata: {name: first}}", "error[duplicate]"),
        (
            "{apiVersion: v1, kind: Service, metadata: {name: a}, spec: {ports: [{port: 1}, \
             {port: 1}]}}",
            "error[list-unique]",
        ),
        (
            "{apiVersion: v1, kind: Secret, metadata: {name: a}, type: a}\n---\n\
          {apiVersion: build.kubecrisp.io/v1alpha1, kind: SecretRef, metadata: {name: a}, \
          spec: {keys: []}}",
            "error[authoring]",
        ),
        ("{apiVersion: v1, kind: ConfigMap, metadata: {generateName: a-}}", "needs metadata.name"),
    ] {
        let output =
            stage.apply(&format!("{}---\n{object}\n", config_map("first", "")), &[]).expect(1);
        assert_has(&output.stderr, &[cause]);
    }
    assert_eq!(stage.get("configmaps/first"), None);
}

#[test]
fn a_cluster_that_cannot_be_had_is_named() {
    let Some(stage) = Stage::new("lost") else { return };
    let object = config_map("a", "");
    let alone = Project::new().file("a.yaml", &object).run(Apply::run, &["a.yaml"]);
    assert_has(&alone.expect(2).stderr, &["no cluster is chosen"]);
    assert_has(
        &stage.apply(&object, &["--context", "testbd"]).expect(2).stderr,
        &["did you mean \"testbed\""],
    );
    assert_has(&stage.apply(&object, &["--timeout", "0s"]).expect(2).stderr, &["positive"]);

    let address = format!("127.0.0.1:{}", free_port());
    let kubeconfig = fs::read_to_string(stage.plane.kubeconfig("admin")).unwrap();
    stage
        .project
        .write("down", kubeconfig.replace(stage.plane.url(), &format!("https://{address}")));
    assert_has(
        &stage.apply(&object, &["--kubeconfig", "down"]).expect(3).stderr,
        &[&address, "cannot be reached"],
    );
    let broken = stage.apply(&format!("{object}---\na: [\n"), &["--kubeconfig", "down"]);
    assert_has(&broken.expect(1).stderr, &["error[parse]", "cannot be reached"]);
    let stranger = stage.plane.kubeconfig("stranger");
    let refused = stage.apply(&object, &["--kubeconfig", stranger.to_str().unwrap()]).expect(3);
    assert_has(&refused.stderr, &["ConfigMap/lost/a failed:", "forbidden", "a.yaml:2:1"]);
}

#[test]
fn an_export_applies_with_its_odd_names_and_text() {
    let Some(stage) = Stage::new("export") else { return };
    let text = "a\u{85}b\u{7f}\u{2028}\u{feff}\t😀";
    let metadata = json!({
        "name": "a",
        "uid": "1",
        "resourceVersion": "1",
        "managedFields": [{"manager": "x", "operation": "Update"}],
    });
    let exported = json!({
        "apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": {"text": "TEXT"},
    });
    let exported = exported.to_string().replace("TEXT", r"a\u0085b\u007f\u2028\ufeff\t😀");
    let role =
        "{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: 'a b:c?d#e'}}";
    let old = "{apiVersion: v1, kind: Endpoints, metadata: {name: a}}";
    let output = stage.apply(&[exported.as_str(), role, old].join("\n---\n"), &[]).expect(0);
    assert_eq!(stage.get("configmaps/a").unwrap()["data"]["text"], text);
    assert!(stage.get("rbac.authorization.k8s.io/roles/a%20b:c%3Fd%23e").is_some());
    assert_has(&output.stderr, &["warning: Endpoints/export/a: v1 Endpoints is deprecated"]);
}

#[test]
fn the_clusters_definitions_judge_objects_for_a_user_who_may_read_them() {
    let Some(stage) = Stage::new("survey") else { return };
    stage.apply(include_str!("apply/cache.yaml").split("---").next().unwrap(), &[]).expect(0);
    stage.project.run(Apply::run, &[&repository("manifests/10-crd.yaml")]).expect(0);
    let projection = read_value(include_bytes!("apply/borrower.yaml")).unwrap().value;
    stage.create("/apis/crisp.kubecrisp.io/v1alpha1/customresourceprojections", &projection);
    let too_large = "metadata: {name: a}, spec: {size: 10}";
    let row =
        stage.apply(&format!("{{apiVersion: rows.example.org/v1, kind: Row, {too_large}}}"), &[]);
    assert_has(&row.expect(1).stderr, &["error[schema] Row/a spec.size"]);

    let cache = format!("{{apiVersion: GROUP/v1, kind: Cache, {too_large}}}");
    let refused = stage.apply(&cache, &[&stage.tenant()]).expect(3);
    assert_has(&refused.stderr, &["Cache/survey/a failed:", "spec.size"]);
    let unchecked = stage.apply(&cache, &["--validate=false"]).expect(3);
    assert_has(&unchecked.stderr, &["Cache/survey/a failed:", "spec.size"]);
}

#[test]
fn helms_hooks_for_testing_and_uninstalling_are_left_out_of_a_pipe() {
    let Some(stage) = Stage::new("hooks") else { return };
    let hooks =
        [("a", "test"), ("b", "pre-delete, post-rollback"), ("c", "pre-install,pre-delete")];
    let hooks = hooks.map(|(name, events)| {
        config_map(name, events).replace("build.kubecrisp.io/requires", "helm.sh/hook")
    });
    let output = stage.project.stdin(hooks.concat()).run(Apply::run, &["-", "-n=hooks"]).expect(0);
    assert_eq!(output.stdout, "ConfigMap/hooks/c created\n1 created\n");
    assert_has(&output.stderr, &["note: ConfigMap/hooks/a is left out", "hooks/b is left out"]);
}

#[test]
fn a_contexts_namespace_is_said_not_to_be_used() {
    let Some(stage) = Stage::new("team") else { return };
    let mut kubeconfig = read_value(&fs::read(stage.plane.kubeconfig("admin")).unwrap()).unwrap();
    kubeconfig.value["contexts"][0]["context"]["namespace"] = "team".into();
    stage.project.write("team", kubeconfig.value.to_string());
    let flags = ["--kubeconfig=team", "--dry-run"];
    assert_eq!(stage.apply(&config_map("a", ""), &flags).expect(0).stderr, "");
    let output = stage.project.run(Apply::run, &[&["a.yaml"][..], &flags].concat()).expect(0);
    assert_has(&output.stderr, &["warning: ConfigMap/default/a:", "pass -n team"]);
}

#[test]
fn generated_network_policies_are_applied() {
    let Some(stage) = Stage::new("policies") else { return };
    let manifests = include_str!("apply/network.yaml");
    let flags = ["--network-policies"];
    let (without, with) = (stage.apply(manifests, &[]).expect(0), stage.apply(manifests, &flags));
    assert_has(&without.stderr, &["note: a new Relay.policies.example.org has no status yet"]);
    assert!(with.expect(0).stdout.ends_with("\n1 created, 4 unchanged\n"));
    let policies =
        stage.admin.get("/apis/networking.k8s.io/v1/namespaces/policies/networkpolicies");
    assert_eq!(policies.json()["items"].as_array().unwrap().len(), 2);
}
