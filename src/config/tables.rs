//! The `[tables]` section: additions to what slotwise knows about library methods and types.

use serde::Deserialize;

/// Additions to the built-in tables.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Tables {}
