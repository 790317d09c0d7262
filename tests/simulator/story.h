/* One run: three months with short bursts of work, and then a calm in which all is settled. */
#pragma once

/* In a world that has begun. It returns only if every check has held. */
void story_run(void);
