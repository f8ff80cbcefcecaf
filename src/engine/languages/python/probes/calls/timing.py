from collections import deque
from inspect import isasyncgen, isawaitable, isgenerator
from itertools import islice

from .decode import Decoder, bind
from .encode import MAX_ITERATIONS
from .execute import PLAIN, callee_of, invoke

FINISHED = {*PLAIN, list, tuple, dict, set}


def stage_calls(cases, subject):
    """Decodes the arguments now, and gives a function that only makes the calls."""
    module = subject.module
    decoder = Decoder(module, {}, lambda _: None)

    def stage(call):
        given = list(enumerate(call["args"]))
        earlier = {at: int(each["text"]) for at, each in given if isinstance(each, dict) and each["kind"] == "result"}
        arguments = decoder.arguments({"args": [None if at in earlier else each for at, each in given]})

        def completed(results):
            return [results[earlier[at]] if at in earlier else each for at, each in enumerate(arguments)]

        if earlier or "on" in call or call["how"] == "get":
            return lambda results: invoke(call, completed(results), module, results)
        callee = callee_of(call, module, None)
        positional, keywords = bind(callee, call.get("names", []), arguments)
        return lambda _: callee(*positional, **keywords)

    def finished(result):
        if isgenerator(result):
            return deque(islice(result, MAX_ITERATIONS), 0)
        if isawaitable(result) or isasyncgen(result):
            from .waiting import settle

            return settle(result, subject.world)[1]
        return result

    staged = []
    for case in cases:
        try:
            staged.append([stage(call) for call in case["calls"]])
        except Exception:
            continue

    def make_calls():
        completed = 0
        for calls in staged:
            results = []
            try:
                for call in calls:
                    result = call(results)
                    results.append(result if type(result) in FINISHED else finished(result))
                completed += 1
            except (Exception, SystemExit):
                # Raising takes time too.
                continue
        return {"completed": completed}

    return make_calls
