FROM node:16-alpine
WORKDIR /app
COPY package.json server.js ./
ENV NO_UPDATE_NOTIFIER=true
EXPOSE 8080
CMD npm run start
