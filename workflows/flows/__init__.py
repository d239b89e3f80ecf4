"""Flows as steps. Every commit ends in `progress.advance`, which starts whatever is due.

flow_start ─► flow_role ─► flow_save ─► flow_check ─ pass ─► the roles that watch it
                  ▲                         ├─ revise                  └─► flow_publish
                  └─────────────────────────┘
                                            └─ out of attempts ─► human_review
"""
