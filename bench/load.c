/* The fleet of samples.h, for the benchmarks. Minutes count from 1970.
 *
 *   load keys NODES
 *   load rows NODES FIRST MINUTES                      the samples, as CSV
 *   load send NODES FIRST MINUTES SEQUENCE PORT CLOCK  as fast as the server takes them
 *   load pace NODES FIRST MINUTES SEQUENCE PORT CLOCK  each node once in a real minute
 *
 * A further number after CLOCK leaves out that many nodes, so a large fleet can send in turns.
 * Each node keeps a connection to loopback, and waits for each reply before it sends again. */
#include "samples.h"

#include <fcntl.h>
#include <inttypes.h>
#include <netinet/in.h>
#include <sodium.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    WAIT_MS_MAX = 60000,
    ACKNOWLEDGEMENTS_PER_REPORT = 40,
};

typedef struct {
    Signer signer;
    int socket;
    int64_t sent, acknowledged;
    GPtrArray *batches;
} Node;

typedef struct {
    int64_t node_count, first_minute, minutes, first_sequence, port;
    int64_t first_node;
    Node *nodes;
    volatile int64_t *clock_ms;
    int poller;
    int64_t acknowledged, gpu_seconds[TENANTS];
    bool is_paced;
} Load;

static void require(bool is_met, const char *what)
{
    if (!is_met) {
        fprintf(stderr, "load: %s\n", what);
        exit(1);
    }
}

static int64_t microseconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static void print_rows(const Load *load)
{
    int64_t first = load->first_minute * TICKS_PER_MINUTE;
    for (int64_t tick = first; tick < first + load->minutes * TICKS_PER_MINUTE; tick++) {
        for (int64_t gpu = 0; gpu < load->node_count * GPUS_PER_NODE; gpu++) {
            Reading reading = reading_at(gpu, tick);
            printf("%" PRId64 ",%" PRId64 ",%" PRId64 ",%" PRId64 ",%" PRId64 ",%" PRId64 "\n",
                   tick * TICK_MS, gpu, reading.tenant, reading.job, reading.memory_mib,
                   reading.sm_active_milligpus);
        }
    }
}

static void sign_all(const Load *load)
{
    for (int64_t i = 0; i < load->node_count; i++) {
        Node *node = &load->nodes[i];
        *node = (Node){node_signer(load->first_node + i), .batches = g_ptr_array_new()};
        for (int64_t minute = 0; minute < load->minutes; minute++)
            g_ptr_array_add(node->batches, batch_of_minute(load->first_node + i, &node->signer,
                                                           load->first_minute + minute,
                                                           load->first_sequence + minute));
    }
}

/* The processor time of Ed25519 alone. */
static int64_t verify_all(const Load *load)
{
    int64_t total = 0;
    for (const Node *node = load->nodes; node < load->nodes + load->node_count; node++) {
        g_autofree Batch *batches = g_new(Batch, node->batches->len);
        for (guint i = 0; i < node->batches->len; i++) {
            IGNORE_RESULT(batch_open(&batches[i], blob_of_bytes(node->batches->pdata[i]), NULL));
            batch_clear(&batches[i]);
        }
        total -= microseconds(CLOCK_THREAD_CPUTIME_ID);
        for (guint i = 0; i < node->batches->len; i++)
            require(public_key_verifies(&node->signer.public_key, batches[i].signed_bytes,
                                        &batches[i].signature),
                    "a signature is wrong");
        total += microseconds(CLOCK_THREAD_CPUTIME_ID);
    }
    return total;
}

static void send_next(const Load *load, Node *node)
{
    if (node->socket == 0) {
        struct sockaddr_in address = {
            AF_INET, htons((uint16_t)load->port), {htonl(INADDR_LOOPBACK)}};
        node->socket = socket(AF_INET, SOCK_STREAM, 0);
        require(connect(node->socket, (struct sockaddr *)&address, sizeof address) == 0,
                "cannot connect");
        epoll_ctl(load->poller, EPOLL_CTL_ADD, node->socket,
                  &(struct epoll_event){EPOLLIN, {node}});
    }
    Blob body = blob_of_bytes(node->batches->pdata[node->sent++]);
    char head[256];
    int size = snprintf(head, sizeof head,
                        "POST /api/v1/batches HTTP/1.1\r\nHost: 127.0.0.1\r\nGpumeter-Clock: "
                        "%" PRId64 "\r\nContent-Type: application/vnd.gpumeter.batch\r\n"
                        "Content-Length: %zu\r\n\r\n",
                        *load->clock_ms, body.size);
    struct iovec pieces[] = {{head, (size_t)size}, {(void *)body.data, body.size}};
    require(sendmsg(node->socket, &(struct msghdr){.msg_iov = pieces, .msg_iovlen = 2}, 0) ==
                size + (ssize_t)body.size,
            "cannot send");
}

/* At intervals, prints the time and how much of one tenant's GPU time has been acknowledged. */
static void report_acknowledged(Load *load, const Node *node)
{
    int64_t first = (load->first_minute + node->acknowledged - 1) * TICKS_PER_MINUTE, tenant = 0;
    for (int i = 0; i < GPUS_PER_NODE * TICKS_PER_MINUTE; i++) {
        tenant = reading_at((node - load->nodes) * GPUS_PER_NODE + i / TICKS_PER_MINUTE,
                            first + i % TICKS_PER_MINUTE)
                     .tenant;
        load->gpu_seconds[tenant] += TICK_MS / SECOND_MS;
    }
    if (load->acknowledged % ACKNOWLEDGEMENTS_PER_REPORT == 0)
        printf("%" PRId64 " tenant-%02" PRId64 " %" PRId64 "\n", microseconds(CLOCK_MONOTONIC),
               tenant, load->gpu_seconds[tenant]);
    fflush(stdout);
}

/* A server closes a connection when it is short of descriptors, or to give the agent a smaller
 * buffer. The agent then connects again. */
static void lose_connection(const Load *load, Node *node)
{
    close(node->socket);
    node->socket = 0;
    if (node->sent > node->acknowledged) {
        node->sent--;
        send_next(load, node);
    }
}

static int take_replies(Load *load, int wait_ms)
{
    struct epoll_event events[256];
    int count = epoll_wait(load->poller, events, G_N_ELEMENTS(events), wait_ms);
    for (int i = 0; i < count; i++) {
        Node *node = events[i].data.ptr;
        char reply[2048];
        ssize_t size = read(node->socket, reply, sizeof reply - 1);
        if (size <= 0 && load->is_paced) {
            lose_connection(load, node);
            continue;
        }
        reply[MAX(size, 0)] = '\0';
        require(strstr(reply, "\"accepted\"}"), reply);
        node->acknowledged++;
        load->acknowledged++;
        if (strcasestr(reply, "Connection: close"))
            lose_connection(load, node);
        if (load->is_paced)
            report_acknowledged(load, node);
        else if (node->sent < load->minutes)
            send_next(load, node);
    }
    return count;
}

/* The server's clock follows the slowest node, so that nothing is late. */
static void send_all(Load *load)
{
    *load->clock_ms = (load->first_minute + 1) * MINUTE_MS;
    for (int64_t i = 0; i < load->node_count; i++)
        send_next(load, &load->nodes[i]);
    for (int64_t slowest = 0, node = 0; load->acknowledged < load->node_count * load->minutes;) {
        require(take_replies(load, WAIT_MS_MAX) > 0, "the server does not answer");
        for (; load->nodes[node].acknowledged > slowest; node = (node + 1) % load->node_count)
            slowest += node == load->node_count - 1;
        *load->clock_ms = (load->first_minute + 1 + slowest) * MINUTE_MS;
    }
}

static void pace_all(Load *load)
{
    int64_t start_ms = clock_monotonic_ms(), total = load->node_count * load->minutes;
    for (int64_t sent = 0; load->acknowledged < total; take_replies(load, 1)) {
        int64_t passed_ms = clock_monotonic_ms() - start_ms;
        require(passed_ms < load->minutes * MINUTE_MS + WAIT_MS_MAX, "the server does not answer");
        *load->clock_ms = (load->first_minute + 1) * MINUTE_MS + passed_ms;
        for (; sent < MIN(total, passed_ms * load->node_count / MINUTE_MS); sent++)
            send_next(load, &load->nodes[sent % load->node_count]);
    }
}

int main(int count, char **words)
{
    require(count >= 3 && sodium_init() >= 0, "the top of bench/load.c says how to use it");
    int64_t numbers[5] = {0};
    for (int i = 2; i < MIN(count, 7); i++)
        numbers[i - 2] = g_ascii_strtoll(words[i], NULL, 10);
    Load load = {numbers[0], numbers[1], numbers[2], numbers[3], numbers[4]};
    for (int64_t i = 0; text_equal(words[1], "keys") && i < load.node_count; i++) {
        Signer signer = node_signer(i);
        printf("%s %s\n", node_name(i).text, public_key_format(&signer.public_key).text);
    }
    if (text_equal(words[1], "rows"))
        print_rows(&load);
    if (count < 8)
        return 0;

    load.first_node = count > 8 ? g_ascii_strtoll(words[8], NULL, 10) : 0;
    load.is_paced = text_equal(words[1], "pace");
    load.nodes = g_new(Node, (size_t)load.node_count);
    load.poller = epoll_create1(0);
    load.clock_ms =
        mmap(NULL, sizeof(int64_t), PROT_READ | PROT_WRITE, MAP_SHARED, open(words[7], O_RDWR), 0);
    require(load.clock_ms != MAP_FAILED, "cannot open the clock");
    sign_all(&load);
    if (load.is_paced) {
        pace_all(&load);
        return 0;
    }
    int64_t verifying = verify_all(&load), start = microseconds(CLOCK_MONOTONIC);
    send_all(&load);
    printf("%" PRId64 " %" PRId64 "\n", verifying, microseconds(CLOCK_MONOTONIC) - start);
    return 0;
}
