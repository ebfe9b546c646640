//! Which names are safe. Each becomes part of a path, and other engines parse it.

use anabranch_model::{Error, MAIN, Result};

/// Leaves room, within a file name's 255 bytes, for Paimon's prefixes.
const MAX_BYTES: usize = 200;

/// Starts the name of every tag that holds a fork point or a merge in place.
pub(crate) const PIN_PREFIX: &str = "anabranch-pin-";

/// For any name that is about to be looked up.
pub(crate) fn check(what: &str, name: &str) -> Result<()> {
    let fault = if name.trim().is_empty() {
        "it is blank".to_owned()
    } else if name.trim() != name {
        "it starts or ends with a space".to_owned()
    } else if let Some(bad) = name.chars().find(|c| c.is_control() || matches!(c, '/' | '\\' | '$')) {
        format!("it contains {bad:?}")
    } else if name.starts_with('.') {
        "it starts with a dot".to_owned()
    } else if name.len() > MAX_BYTES {
        format!("it is longer than {MAX_BYTES} bytes")
    } else {
        return Ok(());
    };
    Err(refusal(what, name, &fault))
}

/// For a new database or table.
pub(crate) fn check_new_object(what: &str, name: &str) -> Result<()> {
    check_new(what, name)?;
    if name.contains('.') {
        return Err(refusal(what, name, "other engines split names at a dot"));
    }
    if what == "database" && name.eq_ignore_ascii_case("sys") {
        return Err(refusal(what, name, "Paimon keeps it for procedures"));
    }
    Ok(())
}

pub(crate) fn check_new_branch(name: &str) -> Result<()> {
    check_new("branch", name)?;
    if name.eq_ignore_ascii_case(MAIN) {
        return Err(refusal("branch", name, "every table has it already"));
    }
    if name.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err(refusal("branch", name, "digits alone mean a snapshot"));
    }
    Ok(())
}

pub(crate) fn check_new_tag(name: &str) -> Result<()> {
    check_new("tag", name)?;
    if name.starts_with(PIN_PREFIX) {
        return Err(refusal("tag", name, "Anabranch keeps that prefix for the tags that protect branches"));
    }
    Ok(())
}

fn check_new(what: &str, name: &str) -> Result<()> {
    check(what, name)?;
    if name.contains(':') {
        return Err(refusal(what, name, "Hadoop paths cannot hold a colon"));
    }
    Ok(())
}

fn refusal(what: &str, name: &str, fault: &str) -> Error {
    Error::invalid(format!("{name:?} is not a valid {what} name: {fault}."))
}
