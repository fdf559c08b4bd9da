//! From a database's catalogue to a projection for each table, with no I/O.

use std::path::PathBuf;

use crisp_projection::derive::derive;
use crisp_projection::relation::Relation;
use crisp_projection::{Capabilities, Projection, Refusal, files};

use super::columns::{self, Chosen};
use super::credentials::Credentials;
use super::database::Database;
use super::earlier::Earlier;
use super::manifest::Manifest;
use super::report::Omission;
use super::selection::{self, spelled};
use super::{InitError, TableFlags, kinds, printer_columns, writes};

/// The fields that a flag fills. Their refusal is no one table's.
const FLAGS: [(&str, &str); 2] = [("spec.resource.group", "--group"), (JOURNAL, "--journal")];
const JOURNAL: &str = "spec.table.journal";
const KEY_PLACEHOLDER: &str = "KEY_COLUMN";

#[derive(Default)]
pub(super) struct Plan {
    pub(super) drafts: Vec<Draft>,
    pub(super) omissions: Vec<Omission>,
    /// What is served, and may surprise.
    pub(super) warnings: Vec<String>,
    /// The tables that `--table` names exactly, and that cannot be served.
    pub(super) missed: Vec<String>,
    /// For each of those that lacks only a key, a projection for the user to complete.
    pub(super) outlines: Vec<String>,
}

/// A projection that the server would accept.
pub(super) struct Draft {
    pub(super) file: PathBuf,
    pub(super) table: String,
    pub(super) text: String,
    omissions: Vec<Omission>,
}

struct Planner<'a> {
    database: &'a Database,
    flags: &'a TableFlags,
    capabilities: &'a Capabilities,
    credentials: Credentials<'a>,
    plan: Plan,
}

pub(super) fn plan(
    database: &Database,
    flags: &TableFlags,
    earlier: &[Earlier],
    capabilities: &Capabilities,
) -> Result<Plan, InitError> {
    let credentials = Credentials::find(&database.relations);
    let mut planner = Planner { database, flags, capabilities, credentials, plan: Plan::default() };
    let mut served = planner.choose()?;
    // Only a table that can be served takes a name, or is referred to.
    name(&mut served);
    let mut failed = Vec::new();
    for chosen in &served {
        if planner.draft(chosen, &[])?.is_none() {
            failed.push(&chosen.relation.name);
        }
    }
    served.retain(|chosen| !failed.contains(&&chosen.relation.name));
    name(&mut served);
    served.retain_mut(|chosen| planner.yield_to(earlier, chosen));
    for chosen in &served {
        let Some(mut draft) = planner.draft(chosen, &served)? else { continue };
        if let Some(own) = planner.serving(earlier, chosen) {
            draft.file.clone_from(&own.file);
        }
        let plan = &mut planner.plan;
        plan.omissions.extend(draft.omissions.iter().map(|omission| omission.of(&draft.table)));
        plan.drafts.push(draft);
        planner.warn(chosen, &served);
    }
    Ok(planner.plan)
}

fn name(served: &mut [Chosen]) {
    let names = kinds::assign(&served.iter().map(|chosen| chosen.relation).collect::<Vec<_>>());
    served.iter_mut().zip(names).for_each(|(chosen, names)| chosen.names = names);
}

impl<'a> Planner<'a> {
    fn choose(&mut self) -> Result<Vec<Chosen<'a>>, InitError> {
        let asked_for = selection::asked_for(&self.database.relations, &self.flags.tables)?;
        let namespace_column = self.flags.namespace_column.as_deref();
        if let Some(name) = namespace_column
            && !self.database.relations.iter().any(|it| columns::find(it, name).is_some())
        {
            return Err(InitError::NoNamespaceColumn(name.to_owned()));
        }
        let mut chosen = Vec::new();
        for relation in &asked_for {
            let objection = selection::objection(relation, &asked_for, &self.credentials);
            match objection
                .filter(|_| !self.is_named(relation))
                .map_or(selection::key(relation), Err)
            {
                Ok(key) => chosen.push(Chosen::new(relation, key, namespace_column)),
                Err(reason) => {
                    self.leave_out(relation, reason);
                    if self.is_named(relation) && selection::check_readable(relation).is_ok() {
                        self.plan.outlines.push(self.outline(relation));
                    }
                }
            }
        }
        Ok(chosen)
    }

    /// Gives a table the names under which it is served already. False if another has its names.
    fn yield_to(&mut self, earlier: &[Earlier], chosen: &mut Chosen) -> bool {
        if let Some(own) = self.serving(earlier, chosen) {
            chosen.names = own.names.clone();
            return true;
        }
        let objection = |it: &Earlier| it.objection_to(&chosen.names, self.flags.group());
        let Some(reason) = earlier.iter().find_map(objection) else { return true };
        self.leave_out(chosen.relation, reason);
        false
    }

    fn serving<'e>(&self, earlier: &'e [Earlier], chosen: &Chosen) -> Option<&'e Earlier> {
        earlier.iter().find(|it| it.group == self.flags.group() && it.serves(chosen, self.database))
    }

    fn outline(&self, relation: &Relation) -> String {
        let mut chosen = [Chosen::new(relation, &[], self.flags.namespace_column.as_deref())];
        name(&mut chosen);
        let mut manifest = self.manifest(&chosen[0], &[]);
        manifest.table.key_columns = vec![KEY_PLACEHOLDER.to_owned()];
        format!(
            "# To start from: replace {KEY_PLACEHOLDER} by the columns that tell rows apart.\n{}",
            manifest.short()
        )
    }

    /// Read-only, and with no journal.
    fn manifest<'m>(&'m self, chosen: &'m Chosen, served: &[Chosen]) -> Manifest<'m> {
        let (table, omissions) = chosen.table(served, &self.credentials);
        Manifest {
            driver: self.database.dialect.name,
            secret: self.flags.secret(),
            group: self.flags.group(),
            names: &chosen.names,
            printer_columns: Vec::new(),
            table,
            omissions,
        }
    }

    fn is_named(&self, relation: &Relation) -> bool {
        self.flags.tables.iter().any(|pattern| pattern.names(&relation.name))
    }

    fn leave_out(&mut self, relation: &Relation, reason: String) {
        self.plan.omissions.push(Omission::new(spelled(relation), reason));
        if self.is_named(relation) {
            self.plan.missed.push(spelled(relation));
        }
    }

    fn warn(&mut self, chosen: &Chosen, served: &[Chosen]) {
        let (table, warnings) = (spelled(chosen.relation), &mut self.plan.warnings);
        for column in chosen.key.iter().filter(|it| self.credentials.contains(chosen.relation, it))
        {
            warnings
                .push(format!("{table} shows its key {column:?}, which looks like a credential"));
        }
        let (plural, group) = (&chosen.names.plural, self.flags.group());
        if crisp_manifest::is_built_in_resource(plural) {
            warnings.push(format!(
                "Kubernetes has {plural} too, and kubectl prefers those; \
                 for the rows of {table}, ask for {plural}.{group}"
            ));
        }
        if let Some(column) = chosen.namespace.filter(|column| column.nullable) {
            warnings.push(format!("{table} serves no row whose {:?} is NULL", column.name));
        }
        for key in chosen.keys_across_namespaces(served).filter(|_| self.flags.writable) {
            let (columns, target) = (key.columns.join(", "), &key.target.name);
            warnings.push(format!(
                "{table} lets a write point {columns:?} at another namespace's row of {target}; \
                 add the namespace column to that foreign key"
            ));
        }
    }

    /// `None` if the table had to be left out.
    fn draft(&mut self, chosen: &Chosen, served: &[Chosen]) -> Result<Option<Draft>, InitError> {
        let refusals = match self.try_draft(chosen, served) {
            Ok(draft) => return Ok(Some(draft)),
            Err(refusals) => refusals,
        };
        for Refusal { field, message } in &refusals {
            if let Some((_, flag)) = FLAGS.iter().find(|(filled, _)| field.to_string() == *filled) {
                return Err(InitError::Flag { flag, message: message.clone() });
            }
        }
        let messages: Vec<_> = refusals.into_iter().map(|refusal| refusal.message).collect();
        self.leave_out(chosen.relation, messages.join("; "));
        Ok(None)
    }

    fn try_draft(&self, chosen: &Chosen, served: &[Chosen]) -> Result<Draft, Vec<Refusal>> {
        let (Database { dialect, relations }, relation) = (self.database, chosen.relation);
        let mut manifest = self.manifest(chosen, served);
        manifest.table.journal = self.flags.journal;
        let mut read_only = self.read_back(&manifest.short())?;
        let derived = match derive(&read_only, relation, dialect) {
            Err(refusals) if refusals.iter().all(|it| it.field.to_string() == JOURNAL) => {
                manifest.table.journal = false;
                let omit = |refusal: Refusal| Omission::new("the journal", refusal.message);
                manifest.omissions.extend(refusals.into_iter().map(omit));
                read_only = self.read_back(&manifest.short())?;
                derive(&read_only, relation, dialect)?
            }
            derived => derived?,
        };
        let has_creation_time = manifest.table.created_column.is_some() || manifest.table.journal;
        manifest.printer_columns = printer_columns::choose(&derived.layout, has_creation_time);
        if self.flags.writable {
            let (writable, omissions) =
                writes::choose((&read_only, &derived), relation, relations, dialect);
            manifest.table.writable = writable;
            manifest.omissions.extend(omissions);
        }
        let mut text = manifest.short();
        let projection = self.read_back(&text)?;
        if self.flags.expand {
            let is_large =
                relation.estimated_rows > u64::try_from(projection.spec.watch.max_objects()).ok();
            text =
                manifest.expanded(&derive(&projection, relation, dialect)?.written_out(), is_large);
            self.read_back(&text)?;
        }
        let file = format!("{}.yaml", chosen.names.plural).into();
        Ok(Draft { file, table: manifest.table.name, text, omissions: manifest.omissions })
    }

    /// Reads `text` as the server would.
    fn read_back(&self, text: &str) -> Result<Projection, Vec<Refusal>> {
        let mut loaded = files::load_texts([("its projection".as_ref(), text)], self.capabilities);
        loaded.projections.pop().map(|file| file.projection).ok_or_else(|| {
            let problems = loaded.invalid.into_iter().flat_map(|invalid| invalid.problems);
            let unreadable =
                loaded.errors.iter().map(|error| Refusal::new("spec", error.to_string()));
            problems.map(|problem| problem.refusal).chain(unreadable).collect()
        })
    }
}
