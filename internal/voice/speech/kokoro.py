"""Speaks each line of stdin into a WAV file. The arguments are a voice and a folder."""

import sys
import wave

from kokoro import KPipeline

voice, folder = sys.argv[1:]
pipeline = KPipeline(lang_code=voice[0], repo_id="hexgrad/Kokoro-82M")
for number, line in enumerate(sys.stdin):
    sound = b"".join((audio.clamp(-1, 1) * 32767).short().numpy().tobytes() for _, _, audio in pipeline(line.strip(), voice=voice))
    with wave.open(f"{folder}/{number}.wav", "wb") as file:
        file.setparams((1, 2, 24000, 0, "NONE", ""))
        file.writeframes(sound)
