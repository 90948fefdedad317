//! `stoa doctor`: checks each thing that a chat needs. It contacts no provider and installs
//! nothing.

use stoa_engine::{Chat, Engine, Settings};
use stoa_hermes::install::{Finder, private};
use stoa_model::{Error, HERMES_INSTALL_GUIDE, HermesInstall, ListFilter, ProfileCard, Result};

use crate::{errors, options::Options, serve};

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
            let problem = errors::doctor_feature_switched_off(&off.missing);
            self.add(&off.feature, Err(problem));
        }
    }

    /// Fails if any check did.
    pub fn verdict(&self) -> Result<()> {
        match self.problems {
            0 => Ok(()),
            1 => Err(errors::doctor_found_one_problem()),
            count => Err(errors::doctor_found_problems(count)),
        }
    }
}

pub async fn run(options: &Options) -> Result<()> {
    let settings = Settings {
        installs_hermes: false,
        ..options.settings()?
    };
    let finder = settings.finder.clone();
    let data_dir = settings.data_dir.display().to_string();
    let engine = Engine::open(settings);
    let mut findings = Findings::default();
    let can_start_workers = check_hermes(&finder, engine.as_ref().ok(), &mut findings).await;
    check_address(options, &mut findings).await;
    findings.add("Data", engine.clone().map(|_| data_dir));
    if let Ok(engine) = engine {
        let overview = stoa_engine::overview::get(&engine.local_caller()).await?;
        for card in overview.profiles {
            let subject = format!("Profile {}", card.name);
            let mut finding = check_profile(&engine, &card).await;
            if can_start_workers
                && finding.is_ok()
                && let Err(error) = start_worker(&engine, &card).await
            {
                finding = Err(error);
            }
            findings.add(
                &subject,
                finding.map_err(|error| without_subject(error, &subject)),
            );
        }
        engine.shut_down().await;
    }
    findings.verdict()
}

/// Takes the subject out of a message, since the finding's line already begins with it.
fn without_subject(mut error: Error, subject: &str) -> Error {
    error.message = error.message.replacen(&format!("{subject}: "), "", 1);
    error
}

async fn check_address(options: &Options, findings: &mut Findings) {
    if let Err(error) = serve::listen(options).await {
        let remark = format!("{error} If Stoa is running there, all is well.");
        findings.note("Address", &remark);
        return;
    }
    let finding = options
        .address()
        .map(|(host, port)| format!("{host}:{port} is free"));
    findings.add("Address", finding);
}

/// Checks the install of Hermes, and returns whether there is one that can be started.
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
            let version = private::VERSION;
            let python = python.display();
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

/// Checks that a profile's settings and conversations can be read, and describes it.
async fn check_profile(engine: &Engine, card: &ProfileCard) -> Result<String> {
    let caller = engine.local_caller();
    let profiles = std::slice::from_ref(&card.name);
    let listing =
        stoa_engine::listing::list(&caller, profiles, &ListFilter::Chats, None, Some(1)).await?;
    if let Some(problem) = &card.problem {
        return Err(errors::doctor_profile_problem(problem));
    }
    if let Some(failure) = listing.failures.first() {
        return Err(errors::doctor_profile_problem(&failure.message));
    }
    let Some(model) = &card.model else {
        return Ok("no model yet. Its page will ask for one".to_owned());
    };
    let cwd = card
        .cwd
        .as_deref()
        .unwrap_or("its back end's own directory");
    Ok(format!("{model}, working in {cwd}"))
}

async fn start_worker(engine: &Engine, card: &ProfileCard) -> Result<()> {
    let caller = engine.local_caller();
    let scope = caller.scope::<Chat>(&card.name).await?;
    stoa_engine::warming::warm(&scope, Default::default()).await?;
    Ok(())
}
