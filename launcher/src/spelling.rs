//! Suggestions for mistyped names.

use std::collections::BTreeSet;
use std::ffi::OsStr;

use bootstrap::settings;

const SETTING_PREFIX: &str = "OXMPI_";

/// The known name that `name` is probably a slip for.
pub fn nearest<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let distances = known.map(|known| (strsim::damerau_levenshtein(name, known), known));
    let (distance, known) = distances.min_by_key(|(distance, _)| *distance)?;
    (distance <= name.len().div_ceil(4) && distance < name.len()).then_some(known)
}

/// A sentence for each of `variables` that is almost a setting. Other names may be a script's own.
pub fn mistyped_settings<'a>(variables: impl Iterator<Item = &'a OsStr>) -> BTreeSet<String> {
    let known = || settings::ALL.iter().filter_map(|it| it.name().strip_prefix(SETTING_PREFIX));
    let warning = |name: &str| {
        let capitals = name.strip_prefix(SETTING_PREFIX)?.to_ascii_uppercase();
        let meant = format!("{SETTING_PREFIX}{}", nearest(&capitals, known())?);
        (meant != name).then(|| format!("{name:?} is no setting; did you mean {meant}?"))
    };
    variables.filter_map(|name| warning(name.to_str()?)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn our_variables_that_are_not_settings_get_no_suggestion() {
        let names = ["CC", "CXX", "FC", "RANK", "SEAT", "SIZE"];
        let names = names.map(|name| format!("{SETTING_PREFIX}{name}"));
        assert_eq!(mistyped_settings(names.iter().map(OsStr::new)), BTreeSet::new());
    }
}
