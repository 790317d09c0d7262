/* Reports each source of events whose clock is wrong. sender_clock.h says how that is known. */
#include "detection/detectors/detectors.h"
#include "model/words.h"

void detect_skewed_senders(const FleetFacts *facts, GArray *signals)
{
    for (guint i = 0; facts->clocks && i < facts->clocks->len; i++) {
        const SenderClock *clock = &g_array_index(facts->clocks, SenderClock, i);
        if (!sender_clock_is_wrong(clock, facts->now_ms))
            continue;
        Signal signal = signal_new(FINDING_SKEW, "",
                                   (Range){clock->skewed_from_ms, clock->skewed_until_ms + 1});
        int64_t minutes = (ABS(clock->skew_ms) + MINUTE_MS / 2) / MINUTE_MS;
        g_autofree char *arguments =
            words_arguments("source", clock->source, "minutes", decimal_format(minutes, 1, 0).text);
        g_autofree char *subject =
            g_strconcat(clock->skew_ms > 0 ? "fast " : "slow ", clock->source, NULL);
        signal.finding.subject = g_string_chunk_insert(facts->strings, subject);
        signal.finding.code = clock->skew_ms > 0 ? "finding.fast_clock" : "finding.slow_clock";
        signal.finding.arguments = g_string_chunk_insert(facts->strings, arguments);
        g_array_append_val(signals, signal);
    }
}
