//! Black-box tests of the binary, with the real Hermes and real SQLite files. Only the model is scripted.

mod access;
mod asks;
mod commands;
mod compression;
mod directories;
mod files;
mod harness;
mod isolation;
mod jobs;
mod knowledge;
mod lists;
mod models;
mod openai;
mod operations;
mod profiles;
mod search;
mod settings;
mod setup;
mod tasks;
mod telegram;
mod transfer;
mod turns;
mod usage;
mod writes;
