"""Sends retake's requests to its mock again through the makers' SDKs, and validates the replies."""

import json
import sys

import anthropic
import openai
import typesafe_sdk
from typesafe_sdk._schemas.models import SystemOneRequest

url = sys.argv[1]
typed, chat, messages, decisions = json.loads(sys.argv[2])
options = {"base_url": url, "api_key": "made-up-key"}

SystemOneRequest.model_validate(typed)
reply = typesafe_sdk.TypeSafeClient(**options, compression=False).system_one(**typed)
assert reply.choices["q1"].choice == "o2"

reply = openai.OpenAI(**options, _strict_response_validation=True).chat.completions.create(**chat)
assert json.loads(reply.choices[0].message.content)["q1"]["pick"] == "o2"

reply = anthropic.Anthropic(**options, _strict_response_validation=True).messages.create(**messages)
assert json.loads(reply.content[1].text)["q1"]["pick"] == "o2"

reply = openai.OpenAI(**options, _strict_response_validation=True).decisions.create(**decisions)
assert reply.answers[0].choice == "o2"
