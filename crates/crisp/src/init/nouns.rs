//! The singular and plural of an English noun.
//!
//! Kinds and plurals come from these, and the journal and uids from those, so no answer may change
//! between releases.
//!
//! In a list, `*` stands for any start, or none: `*person` takes in `salesperson`.

/// The same in both numbers.
const INVARIANT: &str = "\
    *aircraft *data *equipment *feedback *fish *info *information *media *staff *timeseries *ware \
    advice analytics audio aws baggage cattle chassis cms corps deer dns economics electronics \
    evidence furniture gis gps headquarters health homework https ios k8s knowledge \
    kubernetes livestock logistics luggage mathematics merchandise mms money music news nps \
    offspring os personnel physics politics pos postgres progress qos redis research rss saas \
    series sheep sms species sqs telemetry tennis tls tos traffic vps weather";

/// Singular, then plural. Where a singular has two plurals, the first is chosen.
const IRREGULAR: &str = "\
    *analysis:analyses *child:children *crisis:crises *gnosis:gnoses *index:indices \
    *knife:knives *matrix:matrices *person:people *quiz:quizzes *shelf:shelves *thesis:theses \
    *wife:wives *woman:women alumnus:alumni appendix:appendices axis:axes bacterium:bacteria \
    businessman:businessmen cactus:cacti calf:calves chairman:chairmen corpus:corpora \
    criterion:criteria curriculum:curricula datum:data deliveryman:deliverymen echo:echoes \
    elf:elves foot:feet foreman:foremen fungus:fungi goose:geese half:halves hero:heroes \
    leaf:leaves life:lives loaf:loaves man:men medium:media mouse:mice nucleus:nuclei oasis:oases \
    ox:oxen phenomenon:phenomena potato:potatoes radius:radii salesman:salesmen scarf:scarves \
    schema:schemas schema:schemata stimulus:stimuli superhero:superheroes syllabus:syllabi \
    synopsis:synopses thief:thieves tomato:tomatoes tooth:teeth vertex:vertices veto:vetoes \
    wolf:wolves";

/// Singulars that end in a single `s`, and take `es`.
const ENDING_IN_S: &str = "\
    *alias *bonus *campus *status *virus apparatus atlas bias bus cactus canvas census chorus \
    circus consensus corpus focus gas genius iris lens nexus octopus prospectus radius surplus \
    syllabus thesaurus";

/// Singulars that take a plain `s`, where the rules would add or remove more, or remove nothing.
const TAKING_S: &str = "\
    *api *cache *cookie *menu *movie *sku *tech ache alibi auntie avalanche birdie bookie brownie \
    bureau calorie cliche cpu deli die emoji epoch freebie genie goalie goodie gpu guru haiku \
    headache hoodie kpi lie monarch newbie niche pdu pie poi prairie psyche quiche roi rookie \
    safari selfie ski smoothie stomach taxi tie tranche uri vcpu veggie wiki zombie";

/// What stands in `word` for the `*` of `pattern`, if it matches.
fn start<'a>(word: &'a str, pattern: &str) -> Option<&'a str> {
    match pattern.strip_prefix('*') {
        Some(ending) => word.strip_suffix(ending),
        None => (word == pattern).then_some(""),
    }
}

fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|pattern| start(word, pattern).is_some())
}

/// Both numbers of a word that is either.
fn irregular(word: &str) -> Option<(String, String)> {
    IRREGULAR.split(' ').find_map(|entry| {
        let (one, many) = entry.split_once(':')?;
        let star = if one.starts_with('*') { "*" } else { "" };
        let start = start(word, one).or_else(|| start(word, &format!("{star}{many}")))?;
        Some((format!("{start}{}", &one[star.len()..]), format!("{start}{many}")))
    })
}

pub(super) fn singular(word: &str) -> String {
    if is_in(INVARIANT, word) {
        return word.to_owned();
    }
    if let Some((singular, _)) = irregular(word) {
        return singular;
    }
    let stem = |suffix| word.strip_suffix(suffix).filter(|stem| stem.len() > 1);
    match (stem("s"), stem("es"), stem("ies")) {
        _ if is_in(ENDING_IN_S, word) => word.to_owned(),
        (Some(stem), ..) if is_in(TAKING_S, stem) => stem.to_owned(),
        (_, Some(stem), _) if is_in(ENDING_IN_S, stem) || is_in("*ss *x *ch *sh *zz *tz", stem) => {
            stem.to_owned()
        }
        (.., Some(stem)) => format!("{stem}y"),
        (Some(stem), ..) if !is_in("*ss *us *is", word) => stem.to_owned(),
        _ => word.to_owned(),
    }
}

/// A word that is plural already stays as it is.
pub(super) fn plural(word: &str) -> String {
    if is_in(INVARIANT, word) || singular(word) != word {
        return word.to_owned();
    }
    if let Some((_, plural)) = irregular(word) {
        return plural;
    }
    match (word.strip_suffix('y'), word.strip_suffix("sis")) {
        _ if is_in(TAKING_S, word) => format!("{word}s"),
        (Some(stem), _) if !stem.is_empty() && !stem.ends_with(['a', 'e', 'i', 'o', 'u']) => {
            format!("{stem}ies")
        }
        (_, Some(stem)) if !stem.is_empty() => format!("{stem}ses"),
        _ if is_in("*s *x *z *ch *sh", word) => format!("{word}es"),
        _ => format!("{word}s"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn both(word: &str) -> String {
        format!("{}:{}", singular(word), plural(word))
    }

    #[test]
    fn either_number_gives_both() {
        let pairs = "order:orders address:addresses city:cities key:keys status:statuses box:boxes \
            batch:batches cache:caches movie:movies person:people house:houses menu:menus \
            size:sizes alias:aliases inventory:inventories child:children index:indices \
            analysis:analyses hypothesis:hypotheses salesperson:salespeople human:humans \
            orderstatus:orderstatuses nursery:nurseries database:databases license:licenses \
            process:processes tax:taxes quiz:quizzes epoch:epochs uri:uris photo:photos \
            hero:heroes shoe:shoes archive:archives shelf:shelves schema:schemas bus:buses \
            abuse:abuses id:ids staff:staff series:series data:data metadata:metadata news:news \
            userinfo:userinfo software:software media:media analytics:analytics os:os";
        for pair in pairs.split(' ') {
            let (one, many) = pair.split_once(':').unwrap();
            assert_eq!([both(one), both(many)], [pair; 2]);
        }
    }

    #[test]
    fn a_table_keeps_the_plural_that_it_chose() {
        for pair in ["staff:staffs", "person:persons", "index:indexes", "schema:schemata"] {
            assert_eq!(both(pair.split_once(':').unwrap().1), pair);
        }
    }

    #[test]
    fn a_plural_leads_back_to_its_listed_singular() {
        let listed = [INVARIANT, IRREGULAR, ENDING_IN_S, TAKING_S].map(|list| list.split(' '));
        for entry in listed.into_iter().flatten() {
            let one = entry.trim_start_matches('*').split(':').next().unwrap();
            // `data` and `media` are tables' names far more often than their singulars are.
            if !["datum", "medium"].contains(&one) {
                assert_eq!([singular(one), singular(&plural(one))], [one; 2]);
            }
        }
    }
}
