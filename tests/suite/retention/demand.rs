//! Lint summarises only the methods that it needs, and must find no less for that.

use super::findings;
use crate::support::*;

#[test]
fn summaries_on_demand_give_the_findings_that_all_summaries_give() {
    let scratch = Scratch::new();
    let classes = scratch.join("classes");
    javac(repository("corpus/cases/java"), &classes, &["-g"]);
    javac(repository("corpus/keys"), &classes, &["-g"]);
    let prebuilt = ["kotlin", "scala"].map(|it| repository(&format!("corpus/cases/{it}.jar")));
    for path in prebuilt
        .into_iter()
        .chain([classes, input("jdk/jmods/java.desktop.jmod")])
    {
        scratch.write("slotwise.toml", "");
        let on_demand = findings(&mut scratch.slotwise(), &path);
        // That rule looks at every method with a hazard.
        scratch.write("slotwise.toml", "rules.fragile-keep-alive = 'on'");
        let mut of_all = findings(&mut scratch.slotwise(), &path);
        of_all.retain(|it| it["rule"] != "fragile-keep-alive");
        assert!(!of_all.is_empty());
        assert_eq!(on_demand, of_all);
    }
}
