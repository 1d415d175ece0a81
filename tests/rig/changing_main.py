"""A Hermes plugin, for changing.py: changes one wrapped function of a running gateway, as a later Hermes might."""

import asyncio
import contextlib
import functools
import inspect
import os
import shutil
import threading
import traceback
from multiprocessing.connection import Listener

from hermes_memory_os.base.language import Language
from hermes_memory_os.host import hermes
from hermes_memory_os.host.doctor import wrap_health
from hermes_memory_os.host.wrapping import installer, record

ADDED = "added by a later Hermes"
gateway = loop = None
undo = []
calls = []  # that Hermes made of the changed target


def put(wrap, function):
    """Make this the target, wherever Hermes has it."""
    module = hermes.module(wrap.module)
    owner, name = installer._place(wrap, module)
    old = inspect.getattr_static(owner, name)
    holders = [it for _, it in installer._loaded_modules() if vars(it).get(name) is old] if owner is module else [owner]
    for holder in holders:
        setattr(holder, name, function)


def declared(wrap):
    return installer._declared(wrap, hermes.module(wrap.module))


def like(old, function):
    """As a static or class method, if the old one was."""
    return type(old)(function) if isinstance(old, staticmethod | classmethod) else function


def passing_on(stock, change):
    """A function of the same kind, which calls `stock` with the arguments that `change` makes of its own."""

    def run(*arguments, **keywords):
        arguments, keywords = change(arguments, keywords)
        return stock(*arguments, **keywords)

    async def run_async(*arguments, **keywords):
        return await run(*arguments, **keywords)

    return functools.wraps(stock)(run_async if inspect.iscoroutinefunction(stock) else run)


def declared_as(stock, function):
    """For the function that stands for Hermes' callers, which still pass the old arguments."""
    function.__signature__ = inspect.signature(stock)
    return function


def counted(*given):
    calls.append(1)
    return given


def with_parameters(stock, change, place, *, leading, trailing=()):
    changed = passing_on(stock, change)
    parameters = list(inspect.signature(stock).parameters.values())
    parameters.insert(place, inspect.Parameter(leading, inspect.Parameter.POSITIONAL_OR_KEYWORD))
    parameters += [inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY) for name in trailing]
    changed.__signature__ = inspect.Signature(sorted(parameters, key=lambda parameter: parameter.kind))
    return changed


def install_again(siblings):
    for wrap in siblings:
        installer._statuses.pop(wrap, None)
    for wrap in siblings:
        installer.status(wrap)


def more_parameters(wrap, siblings, old, stock):
    """One before the others and one after them, which every caller passes."""
    place = int("." in wrap.attribute and not isinstance(old, staticmethod))

    def take(arguments, keywords):
        assert (arguments[place], keywords.pop("last")) == (ADDED, ADDED)
        return arguments[:place] + arguments[place + 1 :], keywords

    def give(arguments, keywords):
        calls.append(1)
        return (*arguments[:place], ADDED, *arguments[place:]), keywords | {"last": ADDED}

    put(wrap, like(old, with_parameters(stock, take, place, leading="first", trailing=["last"])))
    install_again(siblings)
    put(wrap, like(old, declared_as(stock, passing_on(installer._function_of(declared(wrap)), give))))


def class_method(wrap, siblings, old, stock):
    def take(arguments, keywords):
        assert isinstance(arguments[0], type)
        return arguments[1:], keywords

    changed = classmethod(with_parameters(stock, take, 0, leading="its_class"))
    owner, name = installer._place(wrap, hermes.module(wrap.module))
    if not isinstance(owner, type):
        changed = getattr(type("Holder", (), {name: changed}), name)
    put(wrap, changed)
    install_again(siblings)
    put(wrap, like(old, declared_as(stock, passing_on(getattr(owner, name), counted))))


def moved_away(wrap, siblings, old, stock):
    """It is gone while we look for it, and Hermes goes on calling it."""
    module = hermes.module(wrap.module)
    put(wrap, like(old, passing_on(stock, counted)))
    owner, name = installer._place(wrap, module)
    moved = inspect.getattr_static(owner, name)
    setattr(owner, name, None)
    install_again(siblings)
    setattr(owner, name, moved)


def our_part_raising(wrap, siblings, old, stock):
    def fail(_):
        calls.append(1)
        raise ZeroDivisionError

    async def fail_async(call):
        fail(call)

    undo.append(functools.partial(object.__setattr__, wrap, "around", wrap.around))
    object.__setattr__(wrap, "around", fail_async if inspect.iscoroutinefunction(wrap.around) else fail)
    put(wrap, like(old, stock))
    install_again(siblings)


def change(number, how):
    wrap = installer.table()[number]
    siblings = [it for it in installer.table() if (it.module, it.attribute) == (wrap.module, wrap.attribute)]
    installer.status(wrap)
    old = declared(wrap)
    stock = installer._function_of(old)
    while hasattr(stock, installer._MARK):
        stock = stock.__wrapped__
    undo.extend([lambda: put(wrap, like(old, stock)), lambda: install_again(siblings)])
    calls.clear()
    record._noted.clear()
    shutil.rmtree(hermes.home() / "memory-os" / record.FOLDER, ignore_errors=True)
    globals()[how](wrap, siblings, old, stock)
    installer._unwrapped_copy.cache_clear()


def change_back():
    while undo:
        undo.pop(0)()


def is_needed(number):
    return installer.status(installer.table()[number]).state != "not needed"


def was_called():
    return bool(calls)


def doctor(name):
    check = next(check for check in wrap_health.checks(hermes.home()) if check.name == f"wrap {name}")
    return vars(check.run(Language.EN))


def wire_again():
    """As Hermes does for an adapter that it has made."""

    async def wire():
        for adapter in gateway.adapters.values():
            for name in [name for name, value in vars(adapter).items() if hasattr(value, "__wrapped__")]:
                if hasattr(type(adapter), name):
                    delattr(adapter, name)
            adapter.set_message_handler(adapter._message_handler)

    asyncio.run_coroutine_threadsafe(wire(), loop).result()


def run_job(job):
    from cron import jobs, scheduler

    jobs.trigger_job(job)
    scheduler.tick(False, gateway.adapters, loop)


def hand_off(session):
    """To the home channel. Hermes shows a refusal at the machine, and so does it any other error."""
    from hermes_state import SessionDB

    with contextlib.closing(SessionDB()) as store:
        store.create_session(session_id=session, source="cli")
    with contextlib.suppress(RuntimeError, TypeError, AttributeError):
        handing = gateway._process_handoff({"id": session, "handoff_platform": "telegram"})
        asyncio.run_coroutine_threadsafe(handing, loop).result()


def probe(url):
    """The look-ups that Hermes makes beside a turn, and then keeps for a long time."""
    import requests
    from agent.model_metadata import fetch_endpoint_model_metadata
    from hermes_cli.models import fetch_api_models

    assert fetch_api_models("none", url)
    assert fetch_endpoint_model_metadata(url, "none", force_refresh=True)
    assert requests.get(f"{url}/models", timeout=30).ok  # as the line above does up to Hermes 0.19


def forget_clients():
    from agent import auxiliary_client

    auxiliary_client._client_cache.clear()


def serve(listener):
    with listener.accept() as orders:
        while order := orders.recv():
            try:
                orders.send({"result": globals()[order[0]](*order[1:])})
            except Exception:  # noqa: BLE001
                orders.send({"crash": traceback.format_exc()})


def note_gateway(**given):
    global gateway, loop
    if gateway is None:
        listener = Listener(("127.0.0.1", int(os.environ["CHANGING_PORT"])))
        threading.Thread(target=serve, args=[listener], daemon=True).start()
    gateway, loop = given["gateway"], asyncio.get_running_loop()


def register(ctx):
    ctx.register_hook("pre_gateway_dispatch", note_gateway)
