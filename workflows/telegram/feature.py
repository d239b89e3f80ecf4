from workflows.seams import Feature
from workflows.telegram import deliver, incoming, media, polling, voice_answers
from workflows.telegram.channel import TelegramChannel

TELEGRAM = Feature(
    steps=[
        incoming.telegram_update,
        media.telegram_media,
        voice_answers.voice_answer,
        deliver.deliver,
        deliver.answer_press,
    ],
    channels=[TelegramChannel()],
    while_serving=polling.listening,
    prune_before=incoming.prune_updates,
)
