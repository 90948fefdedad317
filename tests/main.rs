//! Black-box tests of the binary, with the real Hermes and real SQLite files.
//! Only the model is scripted.

mod access;
mod accounts;
mod asks;
mod commands;
mod compression;
mod directories;
mod encodings;
mod every_route;
mod faults;
mod files;
mod harness;
mod installs;
mod isolation;
mod jobs;
mod knowledge;
mod limits;
mod lists;
mod models;
mod neighbours;
mod openai;
mod operating;
mod operations;
mod profiles;
mod reading;
mod released;
mod search;
mod settings;
mod setup;
mod tasks;
mod telegram;
mod transfer;
mod turns;
mod upgrade;
mod usage;
mod writes;
