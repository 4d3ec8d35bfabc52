using Workerd = import "/workerd/workerd.capnp";

const config :Workerd.Config = (
  services = [
    (name = "room", worker = (
      modules = [(name = "room.mjs", esModule = embed "room.mjs")],
      compatibilityDate = "2025-01-01",
      durableObjectNamespaces = [(className = "Room", uniqueKey = "room", enableSql = true)],
      durableObjectStorage = (localDisk = "disk"),
      bindings = [(name = "ROOM", durableObjectNamespace = "Room")],
      globalOutbound = "nowhere",
    )),
    (name = "disk", disk = (writable = true)),
    (name = "nowhere", network = (allow = [])),
  ],
  sockets = [(name = "http", address = "127.0.0.1:0", http = (), service = "room")],
);
