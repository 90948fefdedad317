//! `stoa doctor`: checks each thing that a chat needs. It contacts no provider and installs nothing.

use stoa_engine::{Engine, Settings};
use stoa_hermes::install::{Finder, private};
use stoa_model::{
    Access, Error, HERMES_INSTALL_GUIDE, HermesInstall, ListFilter, ProfileCard, Result,
};

use crate::{options::Options, serve};

/// Prints a line for each check, and counts those that fail.
#[derive(Default)]
pub struct Findings {
    problems: usize,
}

impl Findings {
    pub fn add(&mut self, subject: &str, finding: Result<String>) {
        self.problems += usize::from(finding.is_err());
        match finding {
            Ok(fine) => println!("ok       {subject}: {fine}"),
            Err(problem) => println!("PROBLEM  {subject}: {problem}"),
        }
    }

    pub fn note(&self, subject: &str, remark: &str) {
        println!("note     {subject}: {remark}");
    }

    pub fn add_install(&mut self, install: &HermesInstall) {
        self.add(
            "Hermes",
            Ok(format!("{} at {}", install.version, install.location)),
        );
        if !install.tested {
            let tested = install.tested_versions.join(", ");
            self.note(
                "Hermes",
                &format!(
                    "Stoa was never tested with {}, only with {tested}.",
                    install.version
                ),
            );
        }
        if install.private {
            self.note(
                "Hermes",
                &format!("This is Stoa's own copy, and it is old. See {HERMES_INSTALL_GUIDE}"),
            );
        }
        for off in &install.switched_off {
            let message = format!(
                "switched off, because this Hermes has no {}. Update Stoa.",
                off.missing
            );
            self.add(&off.feature, Err(Error::unavailable(message)));
        }
    }

    pub fn verdict(&self) -> Result<()> {
        match self.problems {
            0 => Ok(()),
            1 => Err(Error::conflict("1 problem to mend.")),
            count => Err(Error::conflict(format!("{count} problems to mend."))),
        }
    }
}

pub async fn run(options: &Options) -> Result<()> {
    let settings = Settings {
        installs_hermes: false,
        ..options.settings()?
    };
    let (finder, data_dir) = (
        settings.finder.clone(),
        settings.data_dir.display().to_string(),
    );
    let engine = Engine::open(settings);
    let mut findings = Findings::default();
    let can_start_workers = check_hermes(&finder, engine.as_ref().ok(), &mut findings).await;
    match serve::listen(options).await {
        Ok(_) => findings.add(
            "Address",
            options
                .address()
                .map(|(host, port)| format!("{host}:{port} is free")),
        ),
        Err(error) => findings.note(
            "Address",
            &format!("{error} If Stoa is running there, all is well."),
        ),
    }
    findings.add("Data", engine.clone().map(|_| data_dir));
    if let Ok(engine) = engine {
        for card in engine.local_caller().overview().await?.profiles {
            let subject = format!("Profile {}", card.name);
            let worker = async {
                let summary = profile(&engine, &card).await?;
                if can_start_workers {
                    engine
                        .local_caller()
                        .scope(&card.name, Access::Chat)
                        .await?
                        .warm()
                        .await?;
                }
                Ok(summary)
            };
            let without_prefix = |error: Error| {
                Error::new(
                    error.code,
                    error.message.replacen(&format!("{subject}: "), "", 1),
                )
            };
            findings.add(&subject, worker.await.map_err(without_prefix));
        }
        engine.shut_down().await;
    }
    findings.verdict()
}

/// Returns whether there is a Hermes that can be started.
async fn check_hermes(finder: &Finder, engine: Option<&Engine>, findings: &mut Findings) -> bool {
    let finding = match (finder.find().await, engine) {
        (Ok(Some(_)), Some(engine)) => match engine.examine_hermes().await {
            Ok(examined) => {
                findings.add_install(&examined.install);
                return true;
            }
            Err(error) => Err(error),
        },
        (Ok(Some(found)), None) => Ok(format!("at {}", found.path().display())),
        (Ok(None), _) => private::suitable_python().await.map(|python| {
            let (version, python) = (private::VERSION, python.display());
            format!(
                "not installed yet. Stoa installs the old {version} with {python} when it starts. \
                 For the current one, see {HERMES_INSTALL_GUIDE}"
            )
        }),
        (Err(error), _) => Err(error),
    };
    findings.add("Hermes", finding);
    false
}

async fn profile(engine: &Engine, card: &ProfileCard) -> Result<String> {
    let listing = engine
        .local_caller()
        .list(
            std::slice::from_ref(&card.name),
            &ListFilter::Chats,
            None,
            Some(1),
        )
        .await?;
    if let Some(problem) = card
        .problem
        .iter()
        .chain(listing.failures.iter().map(|failure| &failure.message))
        .next()
    {
        return Err(Error::conflict(problem));
    }
    Ok(match &card.model {
        Some(model) => format!(
            "{model}, working in {}",
            card.cwd
                .as_deref()
                .unwrap_or("its back end's own directory")
        ),
        None => "no model yet. Its page will ask for one".to_owned(),
    })
}
