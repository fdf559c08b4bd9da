//! Refusals under `spec.dataSource`.

use crisp_api::{document::FieldPath, suggest};

use super::{Refusals, is_identifier};
use crate::{Capabilities, DataSource, ParameterSource, SessionVariable};

pub(super) fn check(source: &DataSource, capabilities: &Capabilities, found: &mut Refusals) {
    let at = FieldPath::from("spec.dataSource");
    let driver = &source.driver;
    if capabilities.dialect(driver).is_none() {
        let remedy = suggest::remedy(driver, &capabilities.drivers_with(|_| true));
        found.add(at.key("driver"), format!("unsupported driver {driver:?}; {remedy}"));
    }
    let secrets = [
        ("secretRef", Some(&source.secret_ref)),
        ("readSecretRef", source.read_secret_ref.as_ref()),
    ];
    for (field, secret) in secrets {
        if let Some(secret) = secret {
            found.require(at.key(field).key("name"), &secret.name);
            found.require(at.key(field).key("namespace"), &secret.namespace);
        }
    }
    if let Some(auth) = &source.auth {
        found.require_support("spec.dataSource.auth", driver, capabilities, |d| d.auth);
        if !capabilities.credential_providers.contains(&auth.provider) {
            let remedy = suggest::remedy(&auth.provider, &capabilities.credential_providers);
            let message = format!("unknown credential provider {:?}; {remedy}", auth.provider);
            found.add("spec.dataSource.auth.provider", message);
        }
    }
    if source.statement_timeout {
        let field = "spec.dataSource.statementTimeout";
        found.require_support(field, driver, capabilities, |d| d.statement_timeout);
    }
    if !source.session_variables.is_empty() {
        let field = "spec.dataSource.sessionVariables";
        found.require_support(field, driver, capabilities, |d| d.session_variables);
    }
    for (index, variable) in source.session_variables.iter().enumerate() {
        check_variable(variable, &at.key("sessionVariables").index(index), found);
    }
}

fn check_variable(variable: &SessionVariable, at: &FieldPath, found: &mut Refusals) {
    let SessionVariable { name, from, .. } = variable;
    if !name.split('.').all(is_identifier) {
        let rule = "must be identifiers joined by dots, such as app.tenant";
        found.add(at.key("name"), format!("invalid value {name:?}: {rule}"));
    }
    if matches!(from, ParameterSource::Field | ParameterSource::LabelSelector) {
        let remedy = "use Value or one of the Request sources";
        found
            .add(at.key("from"), format!("a session variable cannot come from {from:?}; {remedy}"));
    }
}
