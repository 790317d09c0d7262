install(TARGETS gpumeter gpumeter-agent)
install(PROGRAMS slurm/gpumeter-slurm-hook TYPE BIN)
install(FILES systemd/gpumeter-agent.service DESTINATION lib/systemd/system)
install(FILES systemd/gpumeter-agent.conf DESTINATION lib/sysusers.d)
