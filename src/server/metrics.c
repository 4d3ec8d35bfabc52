// The room's counts in Prometheus's text format.
#include "server/server.h"

#include <stdio.h>

size_t metrics_format(knoll_server *server, char *text, size_t capacity) {
    const room *room = server->hosting.room;
    room_counts counts = room_counts_of(room);
    size_t resident_bytes = 0;
    uv_resident_set_memory(&resident_bytes);
    uv_rusage_t usage = {0};
    uv_getrusage(&usage);
    double cpu_s = (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                   (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
    const struct {
        const char *name, *type, *help;
        double value;
    } metrics[] = {
        {"knoll_saving", "gauge", "1 while edits can be saved.", !room_trouble(room)[0]},
        {"knoll_connections", "gauge", "Open connections of any kind.", server->connections},
        {"knoll_sessions", "gauge", "Open edit sockets.", counts.sessions},
        {"knoll_cached_chunks", "gauge", "Chunks in memory.", counts.cached_chunks},
        {"knoll_edits_total", "counter", "Edits applied.", counts.edits},
        {"knoll_refused_edits_total", "counter", "Edits turned down.", counts.refusals},
        {"knoll_commits_total", "counter", "Groups of edits made durable.", counts.commits},
        {"knoll_store_failures_total", "counter", "Times that saving failed.", counts.store_failures},
        {"knoll_sent_bytes_total", "counter", "Bytes given to edit sockets.", counts.sent_bytes},
        {"knoll_slow_readers_total", "counter", "Sessions closed for falling behind.", counts.slow_readers},
        {"knoll_nodes", "gauge", "Nodes in this one's cluster, or 0.", counts.cluster.nodes},
        {"knoll_leases", "gauge", "Region leases that this node holds.", counts.cluster.leases},
        {"knoll_turn", "gauge", "The last turn of the cluster's journal that it has applied.",
         counts.cluster.turn},
        {"knoll_unstored_bytes", "gauge", "Records kept until all regions are stored.",
         counts.cluster.unstored_bytes},
        {"process_resident_memory_bytes", "gauge", "Resident memory.", resident_bytes},
        {"process_cpu_seconds_total", "counter", "User and system time.", cpu_s},
    };
    size_t size = 0;
    for (int i = 0; i < COUNT_OF(metrics) && size < capacity; i++) {
        const char *name = metrics[i].name;
        size += (size_t)snprintf(text + size, capacity - size, "# HELP %s %s\n# TYPE %s %s\n%s %.16g\n", name,
                                 metrics[i].help, name, metrics[i].type, name, metrics[i].value);
    }
    return MIN(size, capacity);
}
