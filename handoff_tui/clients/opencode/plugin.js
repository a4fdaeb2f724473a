// Written by `handoff init`, and removed by `handoff uninstall`. It acts only where `init` has run.
// OpenCode has no command hooks, so this runs handoff's for it. Whatever fails, OpenCode goes on.
import { spawn } from "node:child_process"
import { rmSync } from "node:fs"
import { readFile, stat } from "node:fs/promises"
import { createServer } from "node:net"
import { resolve as whole } from "node:path"

const COMMANDS = {}
const OWN = { HANDOFF_CLIENT: "opencode" }
const WATCHED = /^(edit|write|apply_patch|bash|handoff_.*)$/
const LONG_RETRY = 60_000
const LARGEST_COMPARED = 1 << 20
const PATIENCE = 20_000 // the hook keeps a much shorter deadline by itself

// What the command printed, as JSON; an empty object if anything went wrong.
function run([program, ...words], cwd, input) {
  // Another client's variables would pass this session off as that one's.
  const mine = Object.entries(process.env).filter(([name]) => !name.startsWith("CLAUDE_P"))
  const env = { ...Object.fromEntries(mine), ...OWN }
  return new Promise((resolve, reject) => {
    const child = spawn(program, words, { cwd, env, stdio: ["pipe", "pipe", "ignore"], timeout: PATIENCE })
    const printed = []
    child.on("error", reject).on("close", () => resolve(Buffer.concat(printed).toString()))
    child.stdout.on("data", (chunk) => printed.push(chunk))
    child.stdin.on("error", () => {}).end(JSON.stringify(input))
  })
    .then(JSON.parse)
    .catch(() => ({}))
}

async function textOf(folder, path) {
  const file = whole(folder, path)
  const about = await stat(file)
  return about.isFile() && about.size <= LARGEST_COMPARED ? readFile(file, "utf8") : ""
}

export const Handoff = async ({ client, directory }) => {
  const opening = await run(COMMANDS.opening, directory, {})
  if (!opening.history) return {}

  const parents = new Map() // of every session seen; "" for the person's own
  const fresh = new Set() // made here, and not yet told of the team
  const live = new Map() // the person's sessions: { turn, words, error, refused, settings, start }
  const overwritten = new Map() // by call, since the client does not say what a write replaced
  let queue = Promise.resolve()

  // Events reach handoff in order, though the client waits only for some of them.
  const inOrder = (work) => (queue = queue.then(work).catch(() => ({})))
  const about = async (id) => (await client.session.get({ path: { id } })).data ?? {}

  async function rootOf(id) {
    if (!parents.has(id)) parents.set(id, (await about(id)).parentID ?? "")
    return parents.get(id) ? rootOf(parents.get(id)) : id
  }

  async function send(name, id, fields = {}) {
    const root = await rootOf(id)
    const reply = await run(COMMANDS.hook, directory, {
      hook_event_name: name,
      session_id: root,
      transcript_path: `${opening.history}/${root}`,
      cwd: directory,
      agent_id: root === id ? "" : id,
      turn: live.get(root)?.turn,
      ...fields,
    })
    if (reply.shown) client.tui.showToast({ body: { message: reply.shown, variant: "info" } }).catch(() => {})
    return reply
  }

  // A terminal shows one conversation at a time, so another takes the last one's place.
  function enter(id) {
    if (!live.has(id)) {
      const follows = opening.in_terminal && live.size > 0
      const start = fresh.delete(id) ? (follows ? "clear" : "startup") : opening.is_server ? "startup" : "resume"
      if (follows) live.clear()
      live.set(id, { start })
    }
    return live.get(id)
  }

  // A start's briefing needs a message to travel in, so the start is reported just before one.
  async function briefing(id) {
    const source = live.get(id)?.start
    if (!source) return ""
    live.get(id).start = ""
    return (await send("SessionStart", id, { source })).context
  }

  const show = (sessionID) => client.tui.publish({ body: { type: "tui.session.select", properties: { sessionID } } })

  // The client makes a session at the first prompt. One with a role must be reachable before that.
  async function join() {
    if (live.size) return
    const id = opening.resumed || (await client.session.create({ body: {} })).data.id
    if (!opening.resumed) fresh.add(id)
    await send("Opened", id, { source: enter(id).start })
    if (!opening.resumed) await show(id)
  }

  async function wake({ session: id, text }) {
    const state = live.get(id)
    if (!state) return "OpenCode shows another conversation"
    // Left out, these would be the defaults, and a session that only plans would start to edit.
    const { agent = opening.agent, model } = await about(id)
    const stored = model ? { providerID: model.providerID, modelID: model.id } : opening.model
    const settings = state.settings ?? { agent, model: stored }
    if (!state.settings) await show(id)
    const { error } = await client.session.promptAsync({ path: { id }, body: { ...settings, parts: [{ type: "text", text }] } })
    return error ? "OpenCode refused the prompt" : ""
  }

  function endTurn(id, state) {
    const { turn, error, words } = state
    if (!turn) return
    state.turn = undefined
    if (error ? error.name === "MessageAbortedError" : state.refused) return send("Interrupt", id, { turn })
    return error ? send("StopFailure", id, { turn, error }) : send("Stop", id, { turn, words })
  }

  function notice({ type, properties: said }) {
    const id = said.sessionID
    const state = live.get(id)
    if (type === "session.created") {
      parents.set(said.info.id, said.info.parentID ?? "")
      fresh.add(said.info.id)
    } else if (type === "permission.asked" || type === "question.asked") {
      return send("Asked", id, { asked: said })
    } else if (/^(permission|question)\.(replied|rejected)$/.test(type)) {
      if (state) state.refused = said.reply === "reject" || type === "question.rejected"
      return send("Answered", id)
    } else if (type === "message.part.updated" && said.part.state?.status === "error") {
      const { tool, callID, sessionID, state: { input } } = said.part
      overwritten.delete(callID)
      return send("ToolFailed", sessionID, { tool, call: callID, input })
    } else if (!state) {
      return
    } else if (type === "session.error") {
      state.error = said.error
    } else if (type === "session.compacted") {
      state.start = "compact"
    } else if (type === "session.status" && said.status.next > Date.now() + LONG_RETRY) {
      const message = `${said.status.message} (retry in ${Math.round((said.status.next - Date.now()) / 1000)}s)`
      return send("StopFailure", id, { error: { data: { message } } })
    } else if (type === "session.idle") {
      return endTurn(id, state)
    }
  }

  const door = createServer((socket) => {
    let text = ""
    socket.setEncoding("utf8").on("error", () => {})
    socket.on("data", async (chunk) => {
      if (!(text += chunk).endsWith("\n")) return
      socket.end(await Promise.resolve(text).then(JSON.parse).then(wake).catch(() => "OpenCode did not take the prompt"))
    })
  })
  if (opening.in_terminal) {
    rmSync(opening.socket, { force: true })
    door.on("error", () => {}).listen(opening.socket).unref()
  }
  if (opening.joins) setTimeout(() => inOrder(join), 1000) // once the screen can be told to show it
  if (process.env.HANDOFF_PROBE) await run(COMMANDS.hook, directory, { hook_event_name: "SessionStart" })

  return {
    async config(config) {
      config.mcp = { ...config.mcp, handoff: { type: "local", command: COMMANDS.server, environment: OWN, timeout: 600_000 } }
      const rules = typeof config.permission === "string" ? { "*": config.permission } : config.permission
      config.permission = { ...rules, "handoff_*": rules?.["handoff_*"] ?? "allow" }
    },

    async "shell.env"(_, { env }) {
      env.HANDOFF_IN_SESSION = "1"
    },

    "chat.message": ({ sessionID: id }, { message, parts }) =>
      inOrder(async () => {
        if ((await rootOf(id)) !== id) return send("SubagentStart", id)
        const { agent, model } = message
        const settings = { agent, model: { providerID: model.providerID, modelID: model.modelID }, variant: model.variant }
        Object.assign(enter(id), { turn: message.id, words: "", error: undefined, refused: false, settings })
        const start = await briefing(id)
        const typed = parts.map(({ type, text, synthetic, source }) => (synthetic ? {} : { type, text, source }))
        const text = [start, (await send("UserPromptSubmit", id, { parts: typed })).context].filter(Boolean).join("\n\n")
        const part = { id: `${parts.at(-1).id}h`, sessionID: id, messageID: message.id }
        if (text) parts.push({ ...part, type: "text", synthetic: true, text })
      }),

    async "tool.execute.before"({ tool, sessionID, callID }, { args }) {
      if (!WATCHED.test(tool)) return
      const reply = await inOrder(() => send("PreToolUse", sessionID, { tool, call: callID, input: args }))
      if (reply.hold) throw new Error(reply.context)
      if (tool === "write") overwritten.set(callID, await textOf(directory, args.filePath).catch(() => ""))
    },

    "tool.execute.after": ({ tool, sessionID: id, callID, args }, result) =>
      inOrder(async () => {
        if (live.has(id)) Object.assign(live.get(id), { words: "", refused: false })
        const { exists, exit } = result?.metadata ?? {}
        const before = overwritten.get(callID)
        overwritten.delete(callID)
        const start = await briefing(id)
        const reply = await send("PostToolUse", id, { tool, call: callID, input: args, metadata: { exists, exit, before } })
        const text = [start, reply.context].filter(Boolean).join("\n\n")
        if (text && result.content) result.content.push({ type: "text", text })
        else if (text) result.output += `\n\n${text}`
      }),

    "experimental.text.complete": ({ sessionID: id }, { text }) =>
      inOrder(() => live.has(id) && Object.assign(live.get(id), { words: text, refused: false })),

    async event({ event }) {
      inOrder(() => notice(event))
    },

    dispose: () =>
      inOrder(async () => {
        if (door.listening) door.close()
        for (const [id, state] of live) {
          await endTurn(id, state)
          await send("SessionEnd", id)
        }
      }),
  }
}
