"""Makes the calls of one case, and says what each did."""

from inspect import isasyncgen, isawaitable

from ..serve import compact
from .decode import LEFT_OUT, Decoder, bind
from .encode import MAX_PARTS, UNDEFINED, encode, encode_argument
from .monitor import Stop

MAX_HEARD = 50
# A constant is read only a few times, so it can be read whole.
MAX_CONSTANT_PARTS = 200_000
PLAIN = (str, int, float, bool, type(None))
HUNG = {"ending": "hung", "value": None}
SKIPPED = {"ending": "skipped", "value": None}


def callee_of(call, module, results):
    target = results[call["on"]] if "on" in call else module
    for name in call["path"]:
        target = getattr(target, name)
    return target


def invoke(call, arguments, module, results):
    callee = callee_of(call, module, results)
    if call["how"] == "get":
        return callee
    positional, keywords = bind(callee, call.get("names", []), arguments)
    return callee(*positional, **keywords)


def outcome_of(call, arguments, subject, results, index):
    try:
        result = invoke(call, arguments, subject.module, results)
    except (MemoryError, RecursionError):
        raise
    except Exception as error:
        return {"ending": "threw", "value": encode(error)}
    if type(result) in PLAIN or not (isawaitable(result) or isasyncgen(result)):
        results[index] = result
        is_constant = call["how"] == "get" and "on" not in call
        return {"ending": "returned", "value": encode(result, MAX_CONSTANT_PARTS if is_constant else MAX_PARTS)}

    from .waiting import settle

    how, value = settle(result, subject.world)
    if how == "resolves to":
        results[index] = value
    items = [] if how == "never settles" else [encode(value)]
    return {"ending": "returned", "value": {"kind": "promise", "text": how, "items": items}}


def observe(call, subject, results, index, decoder):
    try:
        arguments = decoder.arguments(call)
        receiver = results[call["on"]] if "on" in call else None
    except Exception:
        # Such as a set of lists, or the result of a call that failed.
        return SKIPPED
    subject.world.advance(call.get("wait", 0) / 1000)
    observation = outcome_of(call, arguments, subject, results, index)
    if any(type(each) not in PLAIN and each is not LEFT_OUT for each in arguments):
        observation["args"] = [UNDEFINED if each is LEFT_OUT else encode(each) for each in arguments]
    if receiver is not None and not hasattr(receiver, "__next__"):
        observation["receiver"] = encode(receiver)
    printed, warned = subject.world.take_output()
    return {**observation, **compact(printed=printed, warned=warned)}


def execute(case, subject):
    """(observations, the results by the number of their call)"""
    observations, results, heard = [], {}, []

    def hear(arguments):
        if len(heard) < MAX_HEARD:
            heard.append([encode_argument(each) for each in arguments])

    decoder = Decoder(subject.module, results, hear)
    subject.world.reset(case["seed"] + 1)
    for index, call in enumerate(case["calls"]):
        try:
            observation = observe(call, subject, results, index, decoder)
            subject.monitor.spend(0)
        except (Stop, MemoryError, RecursionError):
            return [*observations, HUNG], {}
        except (SystemExit, KeyboardInterrupt) as leaving:
            return [*observations, {"ending": "exited", "value": encode(getattr(leaving, "code", None))}], {}
        observations.append({**observation, "heard": heard[:]} if heard else observation)
        heard.clear()
    return observations, results
