extends Node2D

const GRASS = Color("206040")
const FELT = Color("ffe040")

var ball = Ball.new()


func _process(delta):
	if ball.advance(delta):
		Score.bounces += 1
	queue_redraw()


func _draw():
	draw_rect(Rect2(0, 0, 320, 180), GRASS)
	draw_rect(Rect2(0, 0, 320, 6), Color.WHITE)
	draw_line(Vector2(160, 0), Vector2(160, 180), Color.WHITE, 2)
	draw_circle(ball.position, 10, FELT)


func mercury_media_configure(step):
	if step.has("ball"):
		ball.position = Vector2(step.ball[0], step.ball[1])


# A headless engine draws nothing, so this paints a map of the court by hand.
func mercury_media_capture(_step):
	var image = Image.create(32, 18, false, Image.FORMAT_RGB8)
	image.fill(GRASS)
	image.set_pixelv(Vector2i(ball.position / 10), FELT)
	return image
