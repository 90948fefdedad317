"""Serves OpenAI's two audio routes on loopback, with whisper-tiny and a Piper voice. Its argument is the port."""

import io
import sys
import wave

import av
import numpy as np
from aiohttp import web
from huggingface_hub import hf_hub_download
from piper import PiperVoice
from transformers import pipeline

VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
WHISPER_RATE = 16_000

whisper = pipeline("automatic-speech-recognition", "openai/whisper-tiny")
voice = PiperVoice.load(*(hf_hub_download("rhasspy/piper-voices", name) for name in (VOICE, f"{VOICE}.json")))


async def transcribe(request: web.Request) -> web.Response:
    form = await request.post()
    resampler = av.AudioResampler("flt", "mono", WHISPER_RATE)
    with av.open(form["file"].file, "r") as recording:
        frames = [each for frame in recording.decode(audio=0) for each in resampler.resample(frame)]
    samples = np.concatenate([frame.to_ndarray()[0] for frame in frames])
    text = whisper(samples, generate_kwargs={"language": "en"})["text"]
    return web.Response(text=text) if form.get("response_format") == "text" else web.json_response({"text": text})


async def speak(request: web.Request) -> web.Response:
    sound = io.BytesIO()
    with wave.open(sound, "wb") as file:
        voice.synthesize_wav((await request.json())["input"], file)
    return web.Response(body=sound.getvalue(), content_type="audio/wav")


app = web.Application(client_max_size=25 << 20)
app.add_routes([web.post("/v1/audio/transcriptions", transcribe), web.post("/v1/audio/speech", speak)])
web.run_app(app, host="127.0.0.1", port=int(sys.argv[1]))
