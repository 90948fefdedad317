//! Records, in whichever format the browser has, and measures how loud it is.

use js_sys::Promise;
use leptos::prelude::window;
use stoa_model::Result;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    AnalyserNode, AudioContext, Blob, BlobEvent, MediaRecorder, MediaStream,
    MediaStreamAudioSourceNode, MediaStreamConstraints, MediaStreamTrack, RecordingState,
};

use super::errors;
use crate::i18n::verbatim;

/// An analyser's default, which is about one tick.
const SAMPLES: usize = 2048;

pub struct Microphone {
    stream: Stream,
    context: AudioContext,
    /// Firefox silences a source that nothing refers to.
    _source: MediaStreamAudioSourceNode,
    analyser: AnalyserNode,
    recording: Recording,
}

/// Dropping it puts out the browser's light.
struct Stream(MediaStream);

struct Recording {
    recorder: MediaRecorder,
    /// Gives the event with all of the sound, once the recorder has stopped.
    ended: Promise,
}

impl Microphone {
    pub async fn open() -> Result<Self> {
        if !window().is_secure_context() {
            return Err(errors::microphone_needs_https());
        }
        Self::try_open().await.map_err(explain)
    }

    async fn try_open() -> Result<Self, JsValue> {
        // Browsers cancel the loudspeaker's echo unless they are told not to.
        let wanted = MediaStreamConstraints::new();
        wanted.set_audio_bool(true);
        let devices = window().navigator().media_devices()?;
        let granted = JsFuture::from(devices.get_user_media_with_constraints(&wanted)?).await?;
        let stream = Stream(granted.unchecked_into());
        let context = AudioContext::new()?;
        let source = context.create_media_stream_source(&stream.0)?;
        let analyser = context.create_analyser()?;
        source.connect_with_audio_node(&analyser)?;
        Ok(Self {
            recording: Recording::begin(&stream.0)?,
            stream,
            context,
            _source: source,
            analyser,
        })
    }

    /// The root mean square of the latest samples, from 0 to 1.
    pub fn level(&self) -> Result<f32> {
        if self.recording.recorder.state() == RecordingState::Inactive {
            return Err(errors::microphone_missing());
        }
        let mut samples = [0.0; SAMPLES];
        self.analyser.get_float_time_domain_data(&mut samples);
        let squares: f32 = samples.iter().map(|sample| sample * sample).sum();
        Ok((squares / SAMPLES as f32).sqrt())
    }

    /// All that was recorded since the last take. The next recording begins at once.
    pub async fn take(&mut self) -> Result<Blob> {
        let (recorder, ended) = (
            self.recording.recorder.clone(),
            self.recording.ended.clone(),
        );
        // If the microphone has been unplugged, what it heard until then is still there.
        if let Ok(next) = Recording::begin(&self.stream.0) {
            self.recording = next;
        }
        recorder.stop().map_err(explain)?;
        let event: BlobEvent = JsFuture::from(ended)
            .await
            .map_err(explain)?
            .unchecked_into();
        event.data().ok_or_else(errors::nothing_heard)
    }
}

impl Recording {
    fn begin(stream: &MediaStream) -> Result<Self, JsValue> {
        let recorder = MediaRecorder::new_with_media_stream(stream)?;
        let ended = Promise::new(&mut |done, _| recorder.set_ondataavailable(Some(&done)));
        recorder.start()?;
        Ok(Self { recorder, ended })
    }
}

impl Drop for Microphone {
    fn drop(&mut self) {
        // It fails only if it is closed already.
        self.context.close().ok();
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        for track in self.0.get_tracks() {
            track.unchecked_into::<MediaStreamTrack>().stop();
        }
    }
}

fn explain(thrown: JsValue) -> stoa_model::Error {
    const NOT_ALLOWED: &str = verbatim("NotAllowedError");
    const INSECURE: &str = verbatim("SecurityError");
    const NOT_FOUND: &str = verbatim("NotFoundError");
    match errors::field_of(&thrown, "name").as_str() {
        NOT_ALLOWED | INSECURE => errors::microphone_refused(),
        NOT_FOUND => errors::microphone_missing(),
        _ => errors::microphone_failed(errors::field_of(&thrown, "message")),
    }
}
