CFLAGS = -g -fopenmp
OBJECTS = main.o plate.o heat.o

heat: $(OBJECTS)
	$(CC) $(CFLAGS) $(OBJECTS) -o $@

$(OBJECTS): plate.h

.PHONY: clean
clean:
	$(RM) heat $(OBJECTS)
