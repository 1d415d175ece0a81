"""Runs in Hermes' Python, for resident.py. Each function enters Hermes where its own commands and tools do."""

import asyncio
import contextlib
import inspect
import io
import json
import logging
import os
import sys
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor

terminal = None
_everything = logging.StreamHandler()
_TALK = [{"role": "user", "content": "备份是哪天？"}, {"role": "assistant", "content": "周六。"}]


def start(**flags):
    """A new conversation in the terminal, on config.yaml as it is now."""
    global terminal
    import cli
    from agent import auxiliary_client

    logging.getLogger().removeHandler(_everything)
    auxiliary_client.clear_runtime_main()
    auxiliary_client.shutdown_cached_clients()
    auxiliary_client._reset_aux_unhealthy_cache()
    cli.CLI_CONFIG = cli.load_cli_config()
    terminal = cli.HermesCLI(toolsets=["delegation", "memory"], **flags)


def say(text="hello"):
    reply = terminal.chat(text)
    _join("auto-title")
    return reply


def say_to_agent():
    """To the agent as `/model` left it, as the TUI does. The terminal would build a new one."""
    result = terminal.agent.run_conversation("hello")
    return result.get("final_response") or result["error"]


def command(text):
    import cli

    shown, original = io.StringIO(), cli._cprint
    cli._cprint = lambda line: print(line, file=shown)
    try:
        terminal.process_command(text)
    finally:
        cli._cprint = original
    return shown.getvalue()


def title():
    from agent.title_generator import generate_title

    return generate_title(*_opening(generate_title), main_runtime=terminal.agent._current_main_runtime())


def compression():
    compressor = terminal.agent.context_compressor
    compressor._summary_failure_cooldown_until = 0
    return compressor._generate_summary(_TALK)


def vision():
    from tools.vision_tools import vision_analyze_tool

    return asyncio.run(vision_analyze_tool(os.path.abspath("pixel.png"), "what is this?"))  # noqa: PTH100


def vision_is_offered():
    from tools.vision_tools import check_vision_requirements

    return check_vision_requirements()


def goal_judge():
    from hermes_cli.goals import judge_goal

    return judge_goal("find the backup day", "It is Saturday.")[1]


def plugin_call():
    from agent.plugin_llm import PluginLlm

    return _unless_refused(lambda: PluginLlm(plugin_id="test").complete(_TALK[:1]).text)


def async_plugin_call():
    from agent.plugin_llm import PluginLlm

    return _unless_refused(lambda: asyncio.run(PluginLlm(plugin_id="test").acomplete(_TALK[:1])).text)


def delegation():
    from tools.delegate_tool import delegate_task

    return delegate_task(goal="find the backup day", parent_agent=terminal.agent)


def background_review():
    terminal.agent._spawn_background_review(messages_snapshot=_TALK, review_memory=True)
    _join("bg-review")


def model_listing():
    from hermes_cli.models import fetch_api_models

    return fetch_api_models(terminal.api_key, terminal.base_url, api_mode=terminal.api_mode)


def model_picker():
    """The models that `/model` offers for each custom provider."""
    from hermes_cli.config import get_compatible_custom_providers
    from hermes_cli.model_switch import list_authenticated_providers

    rows = list_authenticated_providers(custom_providers=get_compatible_custom_providers())
    return [model for row in rows if row.get("is_user_defined") for model in row["models"]]


def context_lookup():
    from agent.model_metadata import fetch_endpoint_model_metadata

    return sorted(fetch_endpoint_model_metadata(terminal.base_url, terminal.api_key, force_refresh=True))


def our_command(words):
    """What `hermes-memory-os` prints for these words."""
    from hermes_memory_os.cli.main import main

    with contextlib.redirect_stdout(io.StringIO()) as printed, contextlib.suppress(SystemExit):
        main([*words, "--json"])
    return json.loads(printed.getvalue())


def log_everything():
    """Until the next conversation, the libraries' debug lines go to the output as well."""
    logging.getLogger().addHandler(_everything)
    for name in ("", "openai", "openai._base_client", "httpx", "httpcore", "urllib3"):
        logging.getLogger(name).setLevel(logging.DEBUG)


def in_profile(home, steps):
    """As a gateway or the TUI serves a profile other than its own."""
    from hermes_constants import reset_hermes_home_override, set_hermes_home_override

    token = set_hermes_home_override(home)
    try:
        return [globals()[step]() for step in steps]
    finally:
        reset_hermes_home_override(token)


def load_plugins():
    from hermes_cli.plugins import discover_plugins

    discover_plugins()


def calls_on_bare_threads():
    """An agent's call and a side task's, each prepared in the profile and sent from a thread that knows none."""
    from agent.auxiliary_client import get_text_auxiliary_client
    from hermes_cli.runtime_provider import resolve_runtime_provider

    agent = _agent_for(resolve_runtime_provider())
    side_client, model = get_text_auxiliary_client("title_generation", main_runtime=agent._current_main_runtime())
    calls = [(agent.client, agent._build_api_kwargs(_TALK[:1])), (side_client, {"model": model, "messages": _TALK[:1]})]
    for client, request in calls:
        with ThreadPoolExecutor(1) as thread:
            thread.submit(client.chat.completions.create, **request).result()


def turn_on(provider, resolved_meanwhile):
    """As a gateway makes an agent from what it resolved for the conversation some time ago."""
    from hermes_cli.runtime_provider import resolve_runtime_provider

    runtime = resolve_runtime_provider(requested=provider)
    resolve_runtime_provider(requested=resolved_meanwhile)
    agent = _agent_for(runtime, requested_provider=runtime["requested_provider"])
    return agent.run_conversation("hello")["final_response"]


def agent_turn():
    """A turn, its title and its review. Without the terminal, which keeps to the profile that it started in."""
    from agent.title_generator import maybe_auto_title
    from hermes_cli.runtime_provider import resolve_runtime_provider
    from hermes_state import SessionDB

    agent = _agent_for(resolve_runtime_provider())
    assert agent.run_conversation("hello")["final_response"]
    sessions = SessionDB()
    sessions.create_session(agent.session_id, "cli")
    opening, runtime = _opening(maybe_auto_title), agent._current_main_runtime()
    held_back = maybe_auto_title(sessions, agent.session_id, *opening, [], main_runtime=runtime)
    if held_back and held_back.ident is None:  # later Hermes starts it when the turn's own call has ended
        held_back.start()
    _join("auto-title")
    agent._spawn_background_review(messages_snapshot=_TALK, review_memory=True)
    _join("bg-review")


def _agent_for(runtime, **more):
    from run_agent import AIAgent

    given = {key: runtime.get(key) for key in ("provider", "base_url", "api_key", "api_mode", "credential_pool")}
    return AIAgent(model="scripted", enabled_toolsets=["memory"], quiet_mode=True, **given, **more)


def _opening(make_title):
    """Later Hermes makes a title from the first message alone."""
    return ["hello", "OK"] if "assistant_response" in inspect.signature(make_title).parameters else ["hello"]


def _unless_refused(call):
    try:
        return call()
    except Exception as error:
        if not hasattr(error, "status_code"):
            raise
        return str(error)


def _join(name):
    for thread in threading.enumerate():
        if thread.name == name:
            thread.join(120)


def main():
    orders, answers = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    import cli  # noqa: F401

    load_plugins()
    for line in orders:
        action, arguments = json.loads(line)
        try:
            with contextlib.redirect_stdout(sys.stderr):
                answer = {"result": globals()[action](**arguments)}
        except Exception:  # noqa: BLE001
            answer = {"crash": traceback.format_exc()}
        print(json.dumps(answer), file=answers, flush=True)


if __name__ == "__main__":
    main()
