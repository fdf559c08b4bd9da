//! One Cloud SQL instance, with its databases and users.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{LINKS, settings};
use crate::mock::call::{Call, Refusal, require};
use crate::mock::json::{
    check_unchanged, digest, etag, fill, flag, integer, merge, now, project_number, take, text,
};

const IMMUTABLE: [&str; 7] = [
    "/name",
    "/region",
    "/masterInstanceName",
    "/diskEncryptionConfiguration/kmsKeyName",
    "/settings/collation",
    "/settings/timeZone",
    "/settings/dataDiskType",
];

#[derive(Clone, Copy, PartialEq)]
enum Engine {
    MySql,
    Postgres,
    SqlServer,
}

#[derive(Clone)]
pub(super) struct Instance {
    pub(super) resource: Value,
    engine: Engine,
    databases: BTreeMap<String, Value>,
    /// By name and host. They hold their passwords, which the API never shows.
    users: BTreeMap<(String, String), Value>,
}

impl Instance {
    pub(super) fn new(project: &str, mut resource: Value) -> Result<Self, Refusal> {
        let name = text(&resource, "/name").to_owned();
        let valid = name.starts_with(|c: char| c.is_ascii_lowercase())
            && !name.ends_with('-')
            && project.len() + name.len() < 98
            && name.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-');
        require(valid, &format!("Invalid instance name ({name})."))?;
        let has_maintenance = resource.get("maintenanceVersion").is_some();
        require(!has_maintenance, "maintenanceVersion cannot be set at creation.")?;
        let defaults = json!({
            "databaseVersion": "MYSQL_8_0",
            "instanceType": "CLOUD_SQL_INSTANCE",
            "region": "us-central1",
        });
        fill(&mut resource, defaults);
        let engine = Engine::of(&resource)?;
        let password = take(&mut resource, "rootPassword");
        require(engine != Engine::SqlServer || password.is_some(), "rootPassword is required.")?;
        let assigned = assigned_fields(project, &name, &resource);
        merge(&mut resource, assigned);

        let (databases, users) = Default::default();
        let mut instance = Self { resource: Value::Null, engine, databases, users };
        instance.store(resource)?;
        let (administrator, host, database) = match engine {
            Engine::MySql => ("root", "%", "mysql"),
            Engine::Postgres => ("postgres", "", "postgres"),
            Engine::SqlServer => ("sqlserver", "", "master"),
        };
        instance.store_database(database, json!({}));
        instance.store_user(administrator, host, json!({"password": password}))?;
        Ok(instance)
    }

    /// As it looks while it is being made.
    pub(super) fn pending(&self) -> Self {
        let mut pending = self.clone();
        let unfinished =
            json!({"state": "PENDING_CREATE", "ipAddresses": null, "serverCaCert": null});
        merge(&mut pending.resource, unfinished);
        pending
    }

    pub(super) fn resources(&self) -> Vec<(String, Value)> {
        let (project, name) = (text(&self.resource, "/project"), text(&self.resource, "/name"));
        let path = format!("/sql/v1beta4/projects/{project}/instances/{name}");
        let mut all = vec![(path.clone(), self.resource.clone())];
        for (name, database) in &self.databases {
            all.push((format!("{path}/databases/{name}"), database.clone()));
        }
        for ((name, host), user) in &self.users {
            let at = if host.is_empty() { "" } else { "@" };
            all.push((format!("{path}/users/{name}{at}{host}"), user.clone()));
        }
        all
    }

    pub(super) fn read(&self, call: &Call, path: &[&str]) -> Result<Value, Refusal> {
        if path.is_empty() {
            return Ok(self.resource.clone());
        }
        self.check_running()?;
        let (kind, mut items): (_, Vec<_>) = match path {
            ["databases", name] => return self.database(name).cloned(),
            ["databases"] => ("sql#databasesList", self.databases.values().cloned().collect()),
            ["users"] => ("sql#usersList", self.users.values().cloned().collect()),
            _ => return Err(Refusal::no_route(call)),
        };
        items.iter_mut().for_each(|item| drop(take(item, "password")));
        Ok(if items.is_empty() {
            json!({"kind": kind})
        } else {
            json!({"kind": kind, "items": items})
        })
    }

    /// Makes the change, and gives the type of its operation.
    pub(super) fn write(&mut self, call: &Call, path: &[&str]) -> Result<&'static str, Refusal> {
        if !path.is_empty() {
            self.check_running()?;
        }
        match (call.method.as_str(), path) {
            ("PATCH", []) => self.patch(call.object()?).map(|()| "UPDATE"),
            ("PUT", []) => self.replace(call.object()?).map(|()| "UPDATE"),
            (_, ["databases", rest @ ..]) => self.write_database(call, rest),
            (_, ["users"]) => self.write_user(call),
            _ => Err(Refusal::no_route(call)),
        }
    }

    fn check_running(&self) -> Result<(), Refusal> {
        let stopped = text(&self.resource, "/settings/activationPolicy") == "NEVER";
        let running = self.resource["state"] == "RUNNABLE" && !stopped;
        require(running, "Invalid request since instance is not running.")
    }

    fn patch(&mut self, patch: Value) -> Result<(), Refusal> {
        self.check_version(&patch)?;
        let mut resource = self.resource.clone();
        let given = &patch["settings"]["ipConfiguration"];
        if given.get("sslMode").or(given.get("requireSsl")).is_some() {
            let unset = json!({"ipConfiguration": {"sslMode": null, "requireSsl": null}});
            merge(&mut resource["settings"], unset);
        }
        merge(&mut resource, patch);
        require(Engine::of(&resource)? == self.engine, "The database engine cannot be changed.")?;
        require(release(&resource) >= release(&self.resource), "The version cannot be lowered.")?;
        if resource["databaseVersion"] != self.resource["databaseVersion"] {
            resource["maintenanceVersion"] = json!(first_maintenance_version(&resource));
        }
        self.store(resource)
    }

    /// Settings that the body leaves out return to their defaults.
    fn replace(&mut self, mut body: Value) -> Result<(), Refusal> {
        let versioned = integer(&body, "/settings/settingsVersion").is_some();
        require(versioned, "settings.settingsVersion is required.")?;
        self.check_version(&body)?;
        let mut kept = self.resource.clone();
        kept["settings"] = json!({"dataDiskSizeGb": kept["settings"]["dataDiskSizeGb"]});
        fill(&mut body, kept);
        check_unchanged(&self.resource, &body, &["/databaseVersion", "/maintenanceVersion"])?;
        self.store(body)
    }

    fn check_version(&self, body: &Value) -> Result<(), Refusal> {
        let version = |resource| integer(resource, "/settings/settingsVersion");
        if version(body).is_some() && version(body) != version(&self.resource) {
            return Err(Refusal::new(412, "staleData", "The settings have changed since then."));
        }
        Ok(())
    }

    fn store(&mut self, mut resource: Value) -> Result<(), Refusal> {
        take(&mut resource, "rootPassword");
        let zone = format!("{}-a", text(&resource, "/region"));
        let is_sql_server = text(&resource, "/databaseVersion").starts_with("SQLSERVER");
        settings::complete(&mut resource["settings"], &zone, is_sql_server)?;
        if !self.resource.is_null() {
            check_unchanged(&self.resource, &resource, &IMMUTABLE)?;
            let size = |resource| integer(resource, "/settings/dataDiskSizeGb");
            require(size(&resource) >= size(&self.resource), "The disk size cannot decrease.")?;
        }
        let version = integer(&self.resource, "/settings/settingsVersion").unwrap_or(0) + 1;
        let derived = json!({
            "etag": etag(&resource),
            "ipAddresses": addresses(&resource),
            "settings": {"settingsVersion": version.to_string()},
        });
        merge(&mut resource, derived);
        self.resource = resource;
        Ok(())
    }

    fn database(&self, name: &str) -> Result<&Value, Refusal> {
        self.databases.get(name).ok_or_else(|| Refusal::new(404, "notFound", "Not Found"))
    }

    fn write_database(&mut self, call: &Call, path: &[&str]) -> Result<&'static str, Refusal> {
        match (call.method.as_str(), path) {
            ("POST", []) => {
                let name = text(&call.body, "/name");
                require(!name.is_empty(), "The database needs a name.")?;
                if self.databases.contains_key(name) {
                    return Err(Refusal::new(409, "alreadyExists", "The database already exists."));
                }
                self.store_database(name, call.object()?);
                Ok("CREATE_DATABASE")
            }
            ("PUT", [name]) => {
                self.database(name)?;
                self.store_database(name, call.object()?);
                Ok("UPDATE_DATABASE")
            }
            ("DELETE", [name]) => {
                self.database(name)?;
                self.databases.remove(*name);
                Ok("DELETE_DATABASE")
            }
            _ => Err(Refusal::no_route(call)),
        }
    }

    fn store_database(&mut self, name: &str, mut database: Value) {
        let defaults = match self.engine {
            Engine::MySql => json!({"charset": "utf8mb4", "collation": "utf8mb4_0900_ai_ci"}),
            Engine::Postgres => json!({"charset": "UTF8", "collation": "en_US.UTF8"}),
            Engine::SqlServer => json!({"collation": "SQL_Latin1_General_CP1_CI_AS"}),
        };
        fill(&mut database, defaults);
        let link = format!("{}/databases/{name}", text(&self.resource, "/selfLink"));
        database["selfLink"] = json!(link);
        self.databases.insert(name.to_owned(), self.child("sql#database", name, database));
    }

    fn write_user(&mut self, call: &Call) -> Result<&'static str, Refusal> {
        let (name, host) = match call.method.as_str() {
            "POST" => (text(&call.body, "/name"), text(&call.body, "/host")),
            _ => (call.required("name")?, call.parameter("host").unwrap_or_default()),
        };
        require(!name.is_empty(), "The user needs a name.")?;
        let host = match self.engine {
            Engine::MySql if host.is_empty() => "%",
            Engine::MySql => host,
            _ => "",
        };
        let existing = self.users.remove(&(name.to_owned(), host.to_owned()));
        match (call.method.as_str(), existing) {
            ("POST", None) => {
                let (user, needs_none) = (call.object()?, self.engine == Engine::MySql);
                let is_iam = text(&user, "/type").starts_with("CLOUD_IAM");
                let has_password = !text(&user, "/password").is_empty();
                require(!(is_iam && has_password), "An IAM user cannot have a password.")?;
                require(is_iam || has_password || needs_none, "Missing user password.")?;
                self.store_user(name, host, user).map(|()| "CREATE_USER")
            }
            ("POST", Some(_)) => {
                Err(Refusal::new(409, "alreadyExists", "The user already exists."))
            }
            ("PUT", Some(old)) => {
                let mut user = call.object()?;
                fill(&mut user, json!({"password": old["password"], "type": old["type"]}));
                self.store_user(name, host, user).map(|()| "UPDATE_USER")
            }
            ("DELETE", Some(_)) => Ok("DELETE_USER"),
            ("PUT" | "DELETE", None) => Err(Refusal::new(404, "notFound", "Not Found")),
            _ => Err(Refusal::no_route(call)),
        }
    }

    fn store_user(&mut self, name: &str, host: &str, mut user: Value) -> Result<(), Refusal> {
        fill(&mut user, json!({}));
        let kind = text(&user, "/type");
        require(matches!(kind, "" | "BUILT_IN") || kind.starts_with("CLOUD_IAM"), "Invalid type.")?;
        // The zero of an enum is not shown.
        if kind == "BUILT_IN" {
            take(&mut user, "type");
        }
        user["host"] = json!(host);
        self.users.insert((name.to_owned(), host.to_owned()), self.child("sql#user", name, user));
        Ok(())
    }

    fn child(&self, kind: &str, name: &str, mut child: Value) -> Value {
        let (project, instance) = (&self.resource["project"], &self.resource["name"]);
        let etag = etag(&child);
        let identity = json!({
            "kind": kind, "name": name, "project": project, "instance": instance, "etag": etag,
        });
        merge(&mut child, identity);
        child
    }
}

impl Engine {
    fn of(resource: &Value) -> Result<Self, Refusal> {
        match text(resource, "/databaseVersion").split_once('_') {
            Some(("MYSQL", _)) => Ok(Self::MySql),
            Some(("POSTGRES", _)) => Ok(Self::Postgres),
            Some(("SQLSERVER", _)) => Ok(Self::SqlServer),
            _ => Err(Refusal::invalid("Invalid value at databaseVersion.")),
        }
    }
}

/// The first two numbers in `databaseVersion`.
fn release(resource: &Value) -> Vec<u32> {
    text(resource, "/databaseVersion").split('_').filter_map(|it| it.parse().ok()).take(2).collect()
}

fn first_maintenance_version(resource: &Value) -> String {
    format!("{}.R20260101.01_00", text(resource, "/databaseVersion"))
}

fn assigned_fields(project: &str, name: &str, resource: &Value) -> Value {
    let (region, number) = (text(resource, "/region"), project_number(project));
    json!({
        "kind": "sql#instance",
        "backendType": "SECOND_GEN",
        "state": "RUNNABLE",
        "project": project,
        "createTime": now(),
        "connectionName": format!("{project}:{region}:{name}"),
        "selfLink": format!("{LINKS}/{project}/instances/{name}"),
        "maintenanceVersion": first_maintenance_version(resource),
        "serviceAccountEmailAddress": format!("p{number}-mock@gcp-sa-cloud-sql.iam.gserviceaccount.com"),
        "serverCaCert": {
            "kind": "sql#sslCert",
            "instance": name,
            "cert": include_str!("server-ca.pem").trim_end(),
            "certSerialNumber": "0",
            "commonName": "CN=Mock Cloud SQL Server CA",
            "createTime": now(),
            "expirationTime": "2046-01-01T00:00:00Z",
            "sha1Fingerprint": format!("{:040x}", digest((project, name))),
        },
    })
}

/// From the ranges that are reserved for documentation, so that they lead nowhere.
fn addresses(resource: &Value) -> Vec<Value> {
    let host = 1 + digest(text(resource, "/connectionName")) % 254;
    let public = flag(resource, "/settings/ipConfiguration/ipv4Enabled");
    let private = !text(resource, "/settings/ipConfiguration/privateNetwork").is_empty();
    let all = [(public, "PRIMARY", "203.0.113"), (private, "PRIVATE", "192.0.2")];
    let present = all.into_iter().filter(|(present, ..)| *present);
    present
        .map(|(_, kind, network)| json!({"type": kind, "ipAddress": format!("{network}.{host}")}))
        .collect()
}
