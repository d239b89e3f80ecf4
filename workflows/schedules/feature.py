from workflows.schedules import firing, registry, results, scripted, tools
from workflows.seams import Feature

SCHEDULES = Feature(
    tools=[tools.schedule_create, tools.schedule_list, tools.schedule_delete],
    steps=[firing.schedule_fire, firing.remind, scripted.schedule_script, results.schedule_result],
    run_kinds=[results.Scheduled()],
    tick=registry.follow_files,
)
