"""Schedules as steps. A schedule's next time is a parked step, so nothing polls for it.

schedule_fire ─► a turn in a conversation of its own ─► schedule_result ─► the page and Telegram
      └─► parked again until the next time, in the same commit
"""
