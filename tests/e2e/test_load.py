"""Many runs at once, and a slow reader."""

import json

from tests.support import PATIENCE, Run, answer, call, obj, pb, reply


def test_concurrent_runs_keep_their_own_conversations(model, tools, serve):
    def respond(request):
        if request.results:
            return answer({"n": int(request.results[0].text)}, split=9)(request)
        return reply(call("double", {"n": int(request.last_text)}), split=11)

    tools.add("double", lambda n: 2 * n, obj(n="integer"))
    model.always(respond)
    config = model.config(output_schema=obj(n="integer"), tools=[tools.source])
    agents = serve(config | {"workers": 3}).agents

    runs = [agents.Run.future(pb.RunRequest(prompt=str(n)), timeout=PATIENCE) for n in range(60)]

    outputs = [json.loads(run.result().response.output_json) for run in runs]
    assert outputs == [{"n": 2 * n} for n in range(60)]


def test_a_caller_that_reads_late_loses_nothing_and_delays_no_other(model, serve):
    text = "".join(f"{n:07} " for n in range(250_000))
    model.script(reply(text, delta=1000), reply("Other."))
    daemon = serve(model.config() | {"workers": 1})

    unread = daemon.start()
    model.requests.wait_for(1)

    assert daemon.run().response.text == "Other."
    run = Run.of_stream(unread)
    assert run.text == run.response.text == text
