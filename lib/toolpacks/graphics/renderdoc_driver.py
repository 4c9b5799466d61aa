"""Captures and replays frames through RenderDoc's Python module, which has no counterpart for Node.

Reads one JSON request on stdin. Writes result.json in the request's folder, or says why not on stderr.
"""

import json
import os
import shlex
import sys

try:
    import renderdoc as rd
except ImportError:
    sys.exit(
        f"{sys.executable} has no renderdoc module. Install it (python3-renderdoc on Debian), "
        "or set LEMNOS_RENDERDOC_PYTHON to a Python that has it."
    )

MAX_LISTED = 200


def capture(folder, binary, args, cwd, frame):
    prefix = os.path.join(folder, "capture")
    started = rd.ExecuteAndInject(binary, cwd, shlex.join(args), [], prefix, rd.GetDefaultCaptureOptions(), False)
    require(started.result, f"RenderDoc could not start {binary}")
    target = rd.CreateTargetControl("", started.ident, "lemnos", True)
    if target:
        target.QueueCapture(frame, 1)
    while target and target.Connected():
        message = target.ReceiveMessage(None)
        if message.type == rd.TargetControlMessageType.NewCapture:
            made = message.newCapture
            return {"capture": made.path, "frame": made.frameNumber, "api": made.api}
    sys.exit(f"{binary} ended before frame {frame}. Ask for an earlier frame, or see why with run_binary.")


def inspect(folder, capture, event_id=None):
    file = rd.OpenCaptureFile()
    require(file.OpenFile(capture, "", None), f"{capture} is not a capture that RenderDoc can read")
    result, replay = file.OpenCapture(rd.ReplayOptions(), None)
    require(result, f"{capture} cannot be replayed on this machine")

    actions = list(flatten(replay.GetRootActions()))
    draws = [action for action in actions if action.flags & rd.ActionFlags.Drawcall]
    shown = (draws or actions)[-1] if event_id is None else find_action(actions, event_id)
    replay.SetFrameEvent(shown.eventId, True)
    names = {resource.resourceId: resource.name for resource in replay.GetResources()}
    textures = replay.GetTextures()
    report = {
        "api": file.DriverName(),
        "action_count": len(actions),
        "draw_count": len(draws),
        "texture_count": len(textures),
        "event_id": shown.eventId,
        "image": save_colour_target(replay, shown, os.path.join(folder, "frame.png")),
        "actions": [
            {
                "event_id": action.eventId,
                "name": action.GetName(replay.GetStructuredFile()),
                "vertices": action.numIndices,
                "instances": action.numInstances,
            }
            for action in actions[:MAX_LISTED]
        ],
        "textures": [
            {"name": names[each.resourceId], "width": each.width, "height": each.height, "format": each.format.Name()}
            for each in textures[:MAX_LISTED]
        ],
    }
    replay.Shutdown()
    file.Shutdown()
    return report


def flatten(actions):
    for action in actions:
        yield action
        yield from flatten(action.children)


def find_action(actions, event_id):
    for action in actions:
        if action.eventId == event_id:
            return action
    sys.exit(f"The frame has no action with event_id {event_id}. Leave it out to list the actions.")


def save_colour_target(replay, action, path):
    """Saves the action's colour target, or returns None when it has none, as in a depth-only pass."""
    if action.outputs[0] == rd.ResourceId.Null():
        return None
    save = rd.TextureSave()
    save.resourceId = action.outputs[0]
    save.destType = rd.FileType.PNG
    save.alpha = rd.AlphaMapping.Discard
    save.mip = 0
    save.slice.sliceIndex = 0
    require(replay.SaveTexture(save, path), "RenderDoc could not save the image")
    return path


def require(result, failure):
    if not result.OK():
        sys.exit(f"{failure}: {result.Message()}")


request = json.load(sys.stdin)
rd.InitialiseReplay(rd.GlobalEnvironment(), [])
answer = {"capture": capture, "inspect": inspect}[sys.argv[1]](**request)
with open(os.path.join(request["folder"], "result.json"), "w", encoding="utf-8") as out:
    json.dump(answer, out)
rd.ShutdownReplay()
