//! The fields of a `SQLInstance`.

use crate::kinds::targets::{INSTANCE, KEY, NETWORK};
use crate::model::field::*;

/// Google's word for clearing the secondary zone.
pub(super) const NO_SECONDARY_ZONE: &str = "no_secondary_zone";

pub(super) const SPEC: &[Field] = &[
    RESOURCE_ID,
    text("databaseVersion").unset(Unset::Kept),
    text("region").immutable().unset(Unset::Kept),
    text("maintenanceVersion").unset(Unset::Kept).never_merged(),
    text("instanceType").unset(Unset::Kept),
    password("rootPassword").wire(Wire::CreationOnly),
    reference("masterInstanceRef", &INSTANCE).rest("masterInstanceName").immutable(),
    reference("encryptionKMSCryptoKeyRef", &KEY)
        .rest("diskEncryptionConfiguration.kmsKeyName")
        .immutable(),
    object("settings", SETTINGS).required(),
];

const SETTINGS: &[Field] = &[
    text("tier").required(),
    text("edition").created_with(Unset::Text("ENTERPRISE")),
    text("availabilityType").created_with(Unset::Text("ZONAL")),
    text("activationPolicy").created_with(Unset::Text("ALWAYS")),
    text("pricingPlan").created_with(Unset::Text("PER_USE")),
    text("connectorEnforcement").created_with(Unset::Text("NOT_REQUIRED")),
    boolean("deletionProtectionEnabled"),
    text("collation").immutable().unset(Unset::Kept),
    text("timeZone").immutable().unset(Unset::Kept),
    int64("diskSize").rest("dataDiskSizeGb").unset(Unset::Kept).never_merged(),
    text("diskType").rest("dataDiskType").immutable().created_with(Unset::Text("PD_SSD")),
    boolean("diskAutoresize").rest("storageAutoResize").created_with(Unset::True),
    int64("diskAutoresizeLimit").rest("storageAutoResizeLimit").unset(Unset::Integer(0)),
    list("databaseFlags", &[text("name"), text("value")]).wire(Wire::Set),
    object("dataCacheConfig", &[boolean("dataCacheEnabled")]),
    object(
        "locationPreference",
        &[text("zone"), text("secondaryZone").unset(Unset::Text(NO_SECONDARY_ZONE))],
    ),
    object("maintenanceWindow", &[integer("day"), integer("hour"), text("updateTrack")])
        .unset(Unset::Removed),
    object("denyMaintenancePeriod", &[text("startDate"), text("endDate"), text("time")])
        .rest("denyMaintenancePeriods.0")
        .unset(Unset::Removed),
    object("backupConfiguration", BACKUP_CONFIGURATION),
    object("ipConfiguration", IP_CONFIGURATION),
    object("insightsConfig", INSIGHTS_CONFIG),
];

const BACKUP_CONFIGURATION: &[Field] = &[
    boolean("enabled"),
    text("startTime"),
    text("location"),
    boolean("binaryLogEnabled"),
    boolean("pointInTimeRecoveryEnabled"),
    integer("transactionLogRetentionDays"),
    object("backupRetentionSettings", &[integer("retainedBackups"), text("retentionUnit")]),
];

const IP_CONFIGURATION: &[Field] = &[
    boolean("ipv4Enabled").created_with(Unset::True),
    text("sslMode"),
    boolean("requireSsl"),
    text("allocatedIpRange"),
    boolean("enablePrivatePathForGoogleCloudServices"),
    list(
        "authorizedNetworks",
        &[text("name"), text("value"), text("expirationTime").wire(Wire::Time)],
    )
    .wire(Wire::Set),
    // Google lets it change, but never go.
    reference("privateNetworkRef", &NETWORK).rest("privateNetwork").unset(Unset::Kept),
];

const INSIGHTS_CONFIG: &[Field] = &[
    boolean("queryInsightsEnabled"),
    integer("queryPlansPerMinute"),
    integer("queryStringLength"),
    boolean("recordApplicationTags"),
    boolean("recordClientAddress"),
];

pub(super) const STATUS: &[Field] = &[
    text("connectionName"),
    text("selfLink"),
    text("instanceType"),
    text("serviceAccountEmailAddress"),
    object(
        "serverCaCert",
        &[
            text("cert"),
            text("commonName"),
            text("createTime"),
            text("expirationTime"),
            text("sha1Fingerprint"),
        ],
    ),
    list("ipAddress", &[text("ipAddress"), text("type")]).rest("ipAddresses"),
    text("firstIpAddress").rest("ipAddresses.0.ipAddress"),
    text("publicIpAddress").not_sent(),
    text("privateIpAddress").not_sent(),
    boolean("deletionProtectionEnabled").not_sent(),
];
