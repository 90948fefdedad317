//! Listens, for the profile's own service or with the browser's.

use stoa_model::Result;
use web_sys::Blob;

use super::{microphone::Microphone, recognition::Recognition};

pub enum Ears {
    Microphone(Microphone),
    Browser(Recognition),
}

pub enum Heard {
    Recording(Blob),
    Words(String),
}

impl Ears {
    pub async fn open(has_service: bool) -> Result<Self> {
        Ok(match has_service {
            true => Self::Microphone(Microphone::open().await?),
            false => Self::Browser(Recognition::open()?),
        })
    }

    pub fn level(&self) -> Result<f32> {
        match self {
            Self::Microphone(microphone) => microphone.level(),
            Self::Browser(recognition) => recognition.level(),
        }
    }

    /// All since the last take.
    pub async fn take(&mut self) -> Result<Heard> {
        Ok(match self {
            Self::Microphone(microphone) => Heard::Recording(microphone.take().await?),
            Self::Browser(recognition) => Heard::Words(recognition.take()),
        })
    }
}
