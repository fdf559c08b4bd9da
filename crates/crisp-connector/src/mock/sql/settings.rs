//! The defaults and rules of an instance's settings.

use serde_json::{Value, json};

use crate::mock::call::{Refusal, require};
use crate::mock::json::{check_labels, fill, flag, merge, parse, quote_int64, take, text};

/// The settings that take one of a few words.
const CHOICES: [(&str, &[&str]); 6] = [
    ("activationPolicy", &["ALWAYS", "NEVER", "ON_DEMAND"]),
    ("availabilityType", &["ZONAL", "REGIONAL"]),
    ("connectorEnforcement", &["NOT_REQUIRED", "REQUIRED"]),
    ("dataDiskType", &["PD_SSD", "PD_HDD", "HYPERDISK_BALANCED"]),
    ("edition", &["ENTERPRISE", "ENTERPRISE_PLUS"]),
    ("pricingPlan", &["PER_USE", "PACKAGE"]),
];

/// Checks the settings, and adds what the service adds.
pub(super) fn complete(
    settings: &mut Value,
    zone: &str,
    is_sql_server: bool,
) -> Result<(), Refusal> {
    require(!text(settings, "/tier").is_empty(), "settings.tier is required.")?;
    fill(settings, parse(include_str!("settings.json")));
    fill(settings, json!({"locationPreference": {"zone": zone}}));
    if settings["locationPreference"]["secondaryZone"] == "no_secondary_zone" {
        take(&mut settings["locationPreference"], "secondaryZone");
    }
    for key in ["databaseFlags", "denyMaintenancePeriods", "userLabels"] {
        if [json!([]), json!({})].contains(&settings[key]) {
            take(settings, key);
        }
    }
    if settings["maintenanceWindow"].is_object() {
        settings["maintenanceWindow"]["kind"] = json!("sql#maintenanceWindow");
    }
    for (key, choices) in CHOICES {
        let is_valid = settings[key].as_str().is_none_or(|value| choices.contains(&value));
        require(is_valid, &format!("Invalid value at settings.{key}."))?;
    }
    quote_int64(settings, "/dataDiskSizeGb")?;
    quote_int64(settings, "/storageAutoResizeLimit")?;
    check_labels(settings, "/userLabels")?;
    let (tier, edition) = (text(settings, "/tier"), text(settings, "/edition"));
    let suits = (edition == "ENTERPRISE_PLUS") == tier.contains("-optimized-");
    require(suits, &format!("Invalid Tier ({tier}) for ({edition}) Edition."))?;
    let strictest =
        if is_sql_server { "ENCRYPTED_ONLY" } else { "TRUSTED_CLIENT_CERTIFICATE_REQUIRED" };
    complete_network(&mut settings["ipConfiguration"], strictest)
}

/// `strictest` is the `sslMode` that `requireSsl` stands for.
fn complete_network(network: &mut Value, strictest: &str) -> Result<(), Refusal> {
    let reachable = flag(network, "/ipv4Enabled") || !text(network, "/privateNetwork").is_empty();
    require(reachable, "At least one of public and private IP must be enabled.")?;
    let required = network["requireSsl"].as_bool();
    let mode = match (text(network, "/sslMode"), required) {
        ("", Some(true)) => strictest,
        ("", _) => "ALLOW_UNENCRYPTED_AND_ENCRYPTED",
        (mode, _) => mode,
    };
    let implied = mode == strictest;
    let agree = required.is_none_or(|required| required == implied);
    require(agree, "sslMode and requireSsl conflict.")?;
    let both = json!({"sslMode": mode, "requireSsl": implied});
    merge(network, both);
    for entry in network["authorizedNetworks"].as_array_mut().into_iter().flatten() {
        fill(entry, json!({"kind": "sql#aclEntry", "name": ""}));
    }
    Ok(())
}
