//! What a credential provider is written against. Start with [`CredentialProvider`].

pub use crisp_sql::{
    CredentialError, CredentialProvider, Login, OptionError, Password, PasswordSource,
};
