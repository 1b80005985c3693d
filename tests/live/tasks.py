"""Prompts for a real model, each with the schema of its answer."""

import dataclasses
import json

from tests.support import array, obj, pb


@dataclasses.dataclass
class Task:
    prompt: str
    schema: dict
    tool: str | None = None
    # Earlier messages.
    history: tuple = ()


def _text(**keywords):
    return {"type": "string", **keywords}


def _integer(minimum, maximum):
    return {"type": "integer", "minimum": minimum, "maximum": maximum}


# Each tool's function and input schema.
TOOLS = {
    "weather": (lambda city: {"celsius": len(city) * 3}, obj(city="string")),
    "stock": (lambda sku: {"left": len(sku) + 4}, obj(sku="string")),
}


def _with_tool(tool, question, example, *subjects):
    """Tasks that follow one worked example: a model this small calls no tool without it."""
    function, schema = TOOLS[tool]
    arguments = dict.fromkeys(schema["properties"], example)
    result = function(**arguments)
    call = {"id": "example", "name": tool, "arguments_json": json.dumps(arguments)}
    outcome = {"call_id": "example", "name": tool, "result_json": json.dumps(result)}
    history = (
        pb.Message(role="ROLE_USER", parts=[{"text": question.format(example)}]),
        pb.Message(role="ROLE_ASSISTANT", parts=[{"tool_call": call}]),
        pb.Message(role="ROLE_TOOL", parts=[{"tool_result": outcome}]),
        pb.Message(role="ROLE_ASSISTANT", parts=[{"text": json.dumps(result)}]),
    )
    answer = obj(**dict.fromkeys(result, "integer"))
    return [Task(question.format(subject), answer, tool, history) for subject in subjects]


_SENTIMENT = obj(sentiment=_text(enum=["positive", "negative", "neutral"]))
_PERSON = obj(["email"], name="string", age=_integer(0, 120), email=_text(format="email"))
_SHAPE = {
    "oneOf": [
        obj(kind=_text(const="circle"), radius="number"),
        obj(kind=_text(const="square"), side="number"),
    ]
}
_COUNTS = {"type": "object", "additionalProperties": {"type": "integer"}}
_PAIR = {"type": "array", "prefixItems": [{"type": "number"}] * 2, "items": False, "minItems": 2}

TASKS = [
    Task("Classify this review: I love this kettle.", _SENTIMENT),
    Task("Classify this review: It broke after a day.", _SENTIMENT),
    Task("Clasifica esta reseña: ¡El envío fue rapidísimo! 📦", _SENTIMENT),
    Task("Extract the person: Mara Quinn is 41.", _PERSON),
    Task("Extract the person: Tom, aged 29, tom@example.com.", _PERSON),
    Task("What is the capital of Japan?", obj(capital=_text(maxLength=30))),
    Task("What is 12 plus 30?", obj(sum="integer")),
    Task("Is the sun a star?", obj(answer="boolean")),
    Task("Is 9 an even number?", {"type": "boolean"}),
    Task("Name three fruits.", array("string", minItems=3, maxItems=3)),
    Task("Name two different colours.", obj(colours=array("string", uniqueItems=True, maxItems=2))),
    Task("Rate this from 1 to 5: the soup was fine.", obj(stars=_integer(1, 5))),
    Task("The meeting is on 3 March 2026. When is it?", obj(date=_text(format="date"))),
    Task("The server is at 192.0.2.7. What is its address?", obj(ip=_text(format="ipv4"))),
    Task("Order AB-1234 is late. Which order?", obj(order=_text(pattern="^[A-Z]{2}-[0-9]{4}$"))),
    Task("Describe a circle of radius 2.5.", _SHAPE),
    Task("Describe a square with sides of 4.", obj(shape=_SHAPE)),
    Task("Count the fruit: 2 apples and 5 pears.", obj(counts=_COUNTS)),
    Task("Give the point where x is 3 and y is 4.", obj(point=_PAIR)),
    Task("The lamp costs $19.90. What is its price?", obj(price="number", currency="string")),
    Task("No delivery date is known. When is it due?", obj(due={"type": ["string", "null"]})),
    Task("Ana lives in Porto, Portugal.", obj(name="string", home=obj(city="string"))),
    Task("List the order: 2 bolts.", obj(lines=array(obj(item="string", count=_integer(1, 99))))),
    Task("Write a long essay on the history of bridges.", obj(essay=_text(minLength=600))),
    *_with_tool("weather", "What is the weather in {}?", "Oslo", "Paris", "Lima", "Rome", "Kyiv"),
    *_with_tool("stock", "How many of {} are left?", "K7", "B2", "Z100", "M55", "Q9"),
]
